import pytest

from features.errors import InputError
from features.folder import describe

LOG = {"train.csv": "user,item\n1,10\n2,20\n"}
LISTS = "user,items\n2,10 20 30\n1,10 20 30\n"


@pytest.mark.parametrize(
    ("files", "toml", "k", "users"),
    [
        ({"sample.csv": LISTS}, None, 3, ["2", "1"]),
        ({"sample.csv": LISTS}, 'metric = "ndcg@5"', 5, ["2", "1"]),
        ({"sample.csv": LISTS}, 'metric = "ndcg@2"', 3, ["2", "1"]),
        ({"sample.csv": 'Id,Predicted\n2,"[1, 2]"\n'}, None, 2, ["2"]),
        ({"sample.csv": "user,items\n9,\n"}, 'metric = "map@4"', 4, ["9"]),
        ({**LOG, "sample.csv": "user,item\n9,10\n"}, None, 1, ["9"]),
        ({"test.csv": "user\n2\n3\n2\n"}, None, 0, ["2", "3"]),
        ({**LOG, "test.csv": "user,item\n2,10\n2,30\n"}, None, 0, ["2"]),
        ({**LOG, "target_users.csv": "user_id\n2\n"}, None, 0, ["2"]),
        ({**LOG, "target_users_test.csv": "user_id\n2\n"}, None, 0, ["2"]),
        (
            {"test.csv": "Id,user\n7,1\n8,2\n", "sample.csv": "Id,x\n8,1 2\n7,1 2\n"},
            None,
            2,
            ["2", "1"],
        ),
        (
            {"train.csv": None, "clicks.csv": LOG["train.csv"], "sample.csv": LISTS},
            None,
            3,
            ["2", "1"],
        ),
    ],
)
def test_a_top_k_folder_is_told_with_its_users_and_its_length(
    read, tmp_path, files, toml, k, users
):
    tables = read(files, toml)
    assert describe(tmp_path).k == k
    assert tables.test.to_dict(as_series=False) == {"user_id": users}
    assert tables.train["item_id"].to_list() == ["10", "20"]


def test_a_decimal_comma_makes_no_list(lay_out):
    assert describe(lay_out({"sample.csv": "user;item;rating\n1;20;3,5\n"})).k is None


def test_a_slip_among_decimals_makes_no_list(lay_out):
    sample = "user,item,prediction\n1,20,about 3\n2,10,3.5\n"
    assert describe(lay_out({"sample.csv": sample})).k is None


def test_users_who_get_no_list_are_counted(read):
    summary = read({"sample.csv": LISTS, "test.csv": "user\n1\n5\n6\n"}).summary
    assert any(line.startswith("2 test users are not in sample.csv") for line in summary)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"sample.csv": "user,item,rating\n1,10,0\n"}, "must have a row for each user"),
        ({"sample.csv": "a,b,items\n1,2,10 20\n"}, "sample.csv: has no user column"),
        ({"sample.csv": "user,items,note\n1,10 20,x\n"}, "must end in its lists, but items"),
        ({"sample.csv": "items,user\n10 20,1\n"}, "must end in its lists, but ends in user"),
        ({"test.csv": "```\nuser\n1\n```\n"}, "line 4: user is '```'"),
        ({"sample.csv": "1,10 20\n2,10 20\n"}, "header"),
        ({"test.csv": "who,when\n1,2\n"}, "test.csv: has no user column"),
    ],
)
def test_faults_say_what_to_mend(read, files, message):
    with pytest.raises(InputError, match=message):
        read(files, 'metric = "map@2"')
