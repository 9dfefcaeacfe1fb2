import json

import polars as pl
import pytest

from features.errors import InputError
from features.folder import from_frames
from features.ordinary_sides import sides_of


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("age", ["30", "Unknown", "", "4,5"], [30, None, None, 4.5]),
        ("votes", ["1,234", "$5", "NA", "6"], [1234, 5, None, 6]),
        ("open", ["True", "false", "", "TRUE"], [1, 0, None, 1]),
        ("released", ["01-Jan-1970", "3-Jan-1970", "", "1969-12-31"], [0, 2, None, -1]),
        ("joined", ["13/01/1970", "01/02/1970", "", ""], [12, 31, None, None]),
        ("Zip-code", ["12345", "54321", "11111", "22222"], ["12345", "54321", "11111", "22222"]),
        ("area", ["01", "01", "20", "20"], ["01", "01", "20", "20"]),
        ("kinds", ["a|b", "b", "", "a"], [["a", "b"], ["b"], [], ["a"]]),
        ("kinds", ['["a,b", 3]', "['a,b']", "[]", ""], [["a,b", "3"], ["a,b"], [], []]),
        ("genre", ["Action, Comedy", "Comedy", "", ""], [["Action", "Comedy"], ["Comedy"], [], []]),
    ],
)
def test_a_columns_kind_is_told_from_its_cells(read, name, cells, values):
    text = pl.DataFrame({"item": [10, 20, 30, 40], name: cells}).write_csv()
    items = read({"extra.csv": text}).items
    assert (items.rows[name].to_list(), items.features, items.graphs) == (values, (name,), ())


def test_names_constants_and_other_ids_are_no_features(read):
    tables = read(
        {
            "movies.csv": ",id,url,label,kind,blank\n0,10,http://a,Up,film,\n1,20,http://b,It,film,\n",
            "links.csv": "item,imdbId,year\n20,114,1990\n10,113,2009\n",
            "genome.csv": "item,tag,relevance\n10,1,.5\n10,2,.1\n",
        }
    )
    assert (tables.items.features, tables.items.name) == (("year",), "label")
    assert dict(tables.items.rows.select("label", "year").rows()) == {"Up": 2009, "It": 1990}
    assert "genome.csv: passed over, as it has many rows for each item." in tables.summary
    assert "unused columns: Unnamed: 0, url, kind, blank." in tables.summary[2]


@pytest.mark.parametrize(
    "text",
    [
        "user,knows\n1,2|3\n2,1|3\n3,1|2\n",
        "user,knows\n1,2\n1,3\n2,1\n2,3\n3,1\n3,2\n",
        "".join(json.dumps({"user": u, "knows": [*{1, 2, 3} - {u}]}) + "\n" for u in (1, 2, 3)),
    ],
)
def test_a_list_of_the_tables_own_ids_is_a_graph(read, text):
    users = read({"social.txt": text}).users
    assert users.graphs == users.features == ("knows",)
    assert users.rows.row(0) == ("1", ["2", "3"])


def test_a_json_key_may_first_come_late(read):
    lines = [*({"user": n, "pad": "x" * 99} for n in range(999)), {"user": 999, "age": 5}]
    users = read({"users.json": "\n".join(map(json.dumps, lines))}).users
    assert users.rows["age"][-1] == 5


def test_a_repeated_profile_counts_once_unless_it_differs(read):
    text = "user,age\n1,30\n2,40\n3,50\n1,30\n"
    assert read({"users.csv": text}).users.rows.height == 3
    with pytest.raises(InputError, match=r"users\.csv, line 6: user 2 has an earlier row"):
        read({"users.csv": text + "2,41\n"})
    with pytest.raises(InputError, match="give other values for user 2"):
        read({"users.csv": text, "more_users.csv": "user,age\n2,41\n"})


def test_a_user_with_no_friends_keeps_their_row():
    names = [f"user {n}" for n in range(6)]
    ratings = pl.DataFrame({"user": names, "item": "x", "rating": 1.0})
    users = pl.DataFrame({"user": names, "friends": [[], *([name] for name in names[:5])]})
    friends = sides_of(from_frames(ratings, users=users)).users["friends"]
    assert friends.to_list() == [[], [0], [1], [2], [3], [4], None]


def test_a_row_of_sums_is_no_item_and_a_table_needs_rows(read):
    tables = read({"items.csv": "item,price\n10,1\n20,2\nTotal,3\n"})
    assert tables.items.rows.rows() == [("10", 1), ("20", 2)]
    assert "items.csv: the row Total is no item." in tables.summary
    with pytest.raises(InputError, match=r"items\.csv: has no rows"):
        read({"items.csv": "item,price\n"})
