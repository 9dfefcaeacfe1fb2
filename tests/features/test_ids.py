import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from features.ids import Ids

NAMES = st.lists(st.text("07aA é", max_size=3))


def texts(values):
    return pl.Series(values, dtype=pl.String)


@given(NAMES, NAMES)
def test_a_code_is_a_position_and_every_stranger_gets_the_one_after_the_last(known, others):
    codes = {name: code for code, name in enumerate(dict.fromkeys(known))}
    ids, asked = Ids("user", texts(list(codes))), [*others, *known, None]
    assert ids.find(texts(asked)).to_list() == [codes.get(name) for name in asked]
    assert ids.encode(texts(asked)).to_list() == [codes.get(name, len(codes)) for name in asked]


def test_ids_are_gathered_from_the_tables_that_there_are_whatever_their_order():
    tables = [pl.DataFrame({"item_id": ["7", "b", "7"]}), None, pl.DataFrame({"item_id": ["007"]})]
    for order in (tables, tables[::-1]):
        assert Ids.among("item", order).ids.to_list() == ["007", "7", "b"]


def test_the_table_has_a_row_for_each_code_and_a_blank_one_for_strangers():
    ids = Ids("user", texts(["ann", "bo"]))
    profiles = pl.DataFrame({"user": ids.encode(texts(["bo"])), "age": [30]})
    assert ids.table(profiles).rows() == [
        ("ann", False, None),
        ("bo", True, 30),
        (None, False, None),
    ]
    assert ids.table().rows() == [("ann", False), ("bo", False), (None, False)]
    assert len(ids) == 2
