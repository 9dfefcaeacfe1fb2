import csv
import io
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features.errors import InputError
from features.folder import describe
from validation.formats import FormatError, lists_format

ITEMS = ["7", "12", "-x_", "Zoë", "007"]
# Before the first id, between two, and after the last.
SPELLINGS = [
    ("", " ", ""),
    ("", "|", ""),
    ("", ",", ""),
    ("", ", ", ""),
    ("[", ", ", "]"),
    ("[", " ", "]"),
    ("['", "', '", "']"),
    ('["', '","', '"]'),
]


def table(lists, spelling, separator=",", line_end="\n"):
    opening, between, closing = spelling
    writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=line_end)
    writer.writerow(["user_id", "items"])
    writer.writerows([n, opening + between.join(ids) + closing] for n, ids in enumerate(lists))
    return text.getvalue()


def format_of(folder, sample, items=ITEMS, k=3):
    (folder / "train.csv").write_text("user_id,item_id\n0,7\n")
    (folder / "sample.csv").write_bytes(sample if isinstance(sample, bytes) else sample.encode())
    return lists_format(describe(folder), pl.Series(items), k)


@given(
    lists=st.lists(st.permutations(range(len(ITEMS))), min_size=1, max_size=4),
    spelling=st.sampled_from(SPELLINGS),
    separator=st.sampled_from(",\t;"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_lists_are_written_as_the_sample_is_and_read_back(
    lists, spelling, separator, line_end, encoding
):
    def content(rows):
        return table(rows, spelling, separator, line_end).encode(encoding)

    with tempfile.TemporaryDirectory() as name:
        form = format_of(Path(name), content([["7", "12", "007"]] * len(lists)))
        written = form.render(np.array(lists))
        assert written == content([[ITEMS[code] for code in row[:3]] for row in lists])
        (path := Path(name, "lists")).write_bytes(written)
        assert form.read(path).tolist() == [row[:3] for row in lists]


@given(ids=st.lists(st.sampled_from([*ITEMS, "new", ""]), max_size=5))
def test_a_list_passes_only_with_exactly_k_different_known_ids(ids):
    with tempfile.TemporaryDirectory() as name:
        form = format_of(Path(name), "user_id,items\n0,7 12 007\n")
        (path := Path(name, "lists")).write_bytes(f"user_id,items\n0,{' '.join(ids)}\n".encode())
        if len(ids) == len(set(ids) & set(ITEMS)) == 3:
            assert [ITEMS[code] for code in form.read(path)[0]] == ids
        else:
            with pytest.raises(FormatError, match="line 2: the list"):
                form.read(path)


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("0,7 12", "must have 3 ids, and has 2"),
        ("0,7 12 7", "has '7' more than once"),
        ("0,7 12 8", "has '8', which is no item"),
        ("0,7 12  007", "must be spelt '7 12 007'"),
        ("1,7 12 007", "the row starts wrongly"),
    ],
)
def test_a_fault_is_named(tmp_path, row, fault):
    form = format_of(tmp_path, "user_id,items\n0,7 12 007\n")
    (path := tmp_path / "lists").write_text(f"user_id,items\n{row}\n")
    with pytest.raises(FormatError, match=fault):
        form.read(path)


def test_a_user_who_has_nearly_every_item_still_gets_a_full_list(tmp_path):
    form = format_of(tmp_path, "user_id,items\n0,7 12 007\n")
    assert form.render(np.array([[1, -1, -1]])) == b"user_id,items\n0,12 7 -x_\n"


def test_ids_may_hold_spaces_only_where_something_else_parts_them(tmp_path):
    films = ["Toy Story", "Heat", "Up"]
    form = format_of(tmp_path, "user_id,items\n0,Toy Story|Heat|Up\n", films)
    assert form.render(np.array([[2, 0, 1]])) == b"user_id,items\n0,Up|Toy Story|Heat\n"
    with pytest.raises(InputError, match="'Toy Story' holds ' '"):
        format_of(tmp_path, "user_id,items\n0,1 2 3\n", films)


def test_a_catalogue_that_is_shorter_than_the_lists_is_refused(tmp_path):
    with pytest.raises(InputError, match="has 2 items, too few for lists of 3"):
        format_of(tmp_path, "user_id,items\n0,1 2 3\n", ["1", "2"])
