import gzip
import json
from dataclasses import asdict, replace
from datetime import datetime

import polars as pl
import pytest

from features.errors import InputError
from features.folder import describe, ids_as_given, init_toml, pairs_from_file, read_tables
from features.read import table
from features.tables import Names

ROWS = [("1", "10", 4.0), ("2", "20", 2.5)]
BODY = "\n1,10,4\n2,20,2.5\n"
SPLIT = "[split]\nId = 'r(?P<user>\\d+)_c(?P<item>\\d+)'\n"
TEST = "Id,user,item\n7,1,20\n8,2,10\n"


@pytest.mark.parametrize(
    "text",
    [
        '"User-ID";"ISBN";"Book-Rating"\n"1";"10";"4"\n"2";"20";"2,5"\n',
        "user_id,anime_id,score" + BODY,
        "customer_id,product_id,stars" + BODY,
        "UserID::MovieID::Rating" + BODY.replace(",", "::"),
        "User and item ratings\n\nuser,joke,rating" + BODY,
        "user item rating" + BODY.replace(",", " "),
        ",userId,movieId,rating,line\n0,1.0,10,4,a\n1,2.0,20,2.5,b\n",
        '{"reviewerID":1,"reviewerName":"A","asin":"10","overall":4}\n'
        '{"reviewerID":2,"asin":"20","overall":2.5}\n',
    ],
)
def test_roles_are_told_by_their_usual_names(read, text):
    assert read({"train.csv": None, "train.txt": text}).train.rows() == ROWS


@pytest.mark.parametrize(
    "name", ["ratings.csv", "TrainData.csv", "u.train", "trainset.csv.gz", "latest-interval.csv"]
)
def test_the_training_table_has_many_names(read, name):
    content = ("user,item,rating" + BODY).encode()
    tables = read({"train.csv": None, name: gzip.compress(content) if "gz" in name else content})
    assert (tables.train.rows(), tables.valid, tables.test) == (ROWS, None, None)


def test_a_test_table_may_be_named_after_its_items(read):
    assert read({"movie_test.csv": "user,movie\n1,20\n"}).test.rows() == [("1", "20")]


def test_every_file_is_accounted_for(read):
    tables = read(
        {
            "myValidation.csv": "user,item,rating,note\n1,20,3,x\n",
            "test.csv": "user,item,rating\n3,10,?\n",
            "train_users.csv": "user,age\n1,30\n9,40\n",
            "README.txt": "user, item and rating",
            "submission.csv": "user,item,prediction\n3,10,1\n",
            "tags.csv": "user,item,tag\n1,10,fun\n",
            "test_answers.csv": "user,item,rating\n3,10,1\n",
            "evaluation.txt": "",
        }
    )
    assert tables.summary == [
        "train.csv: 2 training ratings.",
        "myValidation.csv: 1 validation ratings; unused columns: note.",
        "test.csv: 1 test rows; unused columns: rating.",
        "train_users.csv: 2 user rows, matching 1 of the 3 users.",
        "README.txt: passed over, as its name is not a table's.",
        "evaluation.txt: passed over, as it is no readable table (is empty).",
        "submission.csv: passed over, as it looks like an earlier submission.",
        "tags.csv: passed over, as it has both user and item ids, and is not named as a table.",
        "test_answers.csv: passed over, as it looks like the answers.",
        "No sample submission was read. If submission.csv is one, "
        "set `file` under [sample] in competition.toml.",
    ]


@pytest.mark.parametrize(
    ("test", "sample"),
    [
        (TEST, "Id,rating\n8,0\n7,0\n"),
        (TEST, "RowId,rating\n8,0\n7,0\n"),
        (TEST, "item,user,rating\n10,2,\n20,1,\n"),
        ("user,item\n1,20\n2,10\n", "Id,rating\n2_10,0\n1_20,0\n"),
        ("user,item\n1,20\n2,10\n", "Id,rating\n10-2,0\n20-1,0\n"),
        ("user,item\n1,20\n2,10\n", "Id,rating\n1,0\n0,0\n"),
        ("user,item\n2,10\n1,20\n", "rating\n0\n0\n"),
        ("Id\n7\n8\n", "Id,user,item,rating\n8,2,10,0\n7,1,20,0\n"),
        (None, "user,item,rating\n2,10,0\n1,20,0\n"),
    ],
)
def test_test_rows_come_in_the_samples_order(read, test, sample):
    tables = read({"test.csv": test, "sampleSubmission.csv": sample})
    assert tables.test.rows() == [("2", "10"), ("1", "20")]


@pytest.mark.parametrize(
    "time", ["1527552000", "1527552000000", "2018-05-29", "20180529", "29-May-2018", "5/29/2018"]
)
def test_times_follow_the_test_rows(read, time):
    tables = read(
        {
            "train.csv": f"user,item,rating,date\n1,10,4,{time}\n",
            "test.csv": f"Id,date\n7,{time}\n8,2020-01-02T03:04:05Z\n".replace(
                "20180529", "2018-05-29"
            ),
            "sample.csv": "Id,user,item,rating\n8,2,10,0\n7,1,20,0\n",
        }
    )
    assert tables.train.schema["time"] == tables.test.schema["time"] == pl.Datetime("ms")
    assert tables.train["time"].to_list() == [datetime(2018, 5, 29)]
    assert tables.test["time"].to_list() == [datetime(2020, 1, 2, 3, 4, 5), datetime(2018, 5, 29)]


DESCRIBED = {
    "split": (
        {
            "train.csv": "Id,Prediction\nr1_c10,4\nr2_c20,2.5\n",
            "sample.csv": "Id,Prediction\nr2_c10,3\n",
        },
        SPLIT,
    ),
    "headerless parts": (
        {"a.base": "1\t10\t4\n", "b.base": "2\t20\t2.5\n", "u1.test": "2\t10\t0\n"},
        '[train]\nfile = ["a.base", "b.base"]\nheader = ["u", "i", "r"]\n'
        'user = "u"\nitem = "i"\nrating = "r"\n[test]\nheader = ["u", "i", "r"]\n',
    ),
    "stated": (
        {
            "train.csv": "кто<>что<>stars<>score<>date\n1<>10<>4<>0<>?\n2<>20<>2.5<>0<>?".encode(
                "cp1251"
            ),
            "test.csv": "кто,что\n2,10\n",
            "val.csv": "nonsense",
        },
        'metric = "mae"\nscale = [0, 5]\n[valid]\nfile = []\n[train]\nseparator = "<>"\n'
        'encoding = "cp1251"\nuser = "кто"\nitem = "что"\nrating = "stars"\ntime = ""\n',
    ),
}


@pytest.mark.parametrize("case", DESCRIBED)
def test_a_described_folder_reads_the_same_after_init(lay_out, case):
    folder = lay_out(*DESCRIBED[case])
    layout = describe(folder)
    before = read_tables(layout)
    (folder / "competition.toml").write_text(init_toml(replace(layout, holdout="latest")), "utf-8")
    layout = describe(folder)
    after = read_tables(layout)
    assert before.train.rows() == after.train.rows() == ROWS
    assert before.test.rows() == after.test.rows() == [("2", "10")]
    assert (before.summary, layout.holdout) == (after.summary, "latest")
    assert after.bounds == (before.bounds or (2.5, 4))
    assert folder / "competition.toml" in layout.files


@pytest.mark.parametrize("case", DESCRIBED)
def test_saved_names_read_the_folders_own_pairs_and_plain_ones(lay_out, case):
    layout = describe(lay_out(*DESCRIBED[case]))
    names = Names(**json.loads(json.dumps(asdict(read_tables(layout).names))))
    own = layout.sample or layout.sources["test"][0].path
    assert pairs_from_file(own, names).rows() == [("2", "10")]
    plain = lay_out({"new.csv": "item,user\n30,3\n"}) / "new.csv"
    assert pairs_from_file(plain, names).rows() == [("3", "30")]


def test_another_test_file_replaces_the_test_and_its_sample(lay_out):
    files = {"test.csv": TEST, "sample.csv": "Id,rating\n7,0\n8,0\n", "b.csv": "user,item\n5,6\n"}
    folder = lay_out(files)
    layout = describe(folder, folder / "b.csv")
    assert (read_tables(layout).test.rows(), layout.sample) == ([("5", "6")], None)
    assert describe(folder, folder / "test.csv").sample == folder / "sample.csv"


def test_ids_go_back_as_integers_only_if_all_are_spelt_so(read):
    tables = read({"train.csv": "userId,ISBN,rating\n1,007,4\n2,7,3\n"})
    users = ids_as_given(tables.train["user_id"], tables.names, "user")
    assert (users.name, users.to_list()) == ("userId", [1, 2])
    assert ids_as_given(pl.Series(["7"]), tables.names, "item").to_list() == ["7"]


@pytest.mark.parametrize(
    ("files", "toml", "message"),
    [
        ({"train.csv": None, "a.md": ""}, None, "no competition files"),
        ({"train.csv": None, "test.csv": TEST}, None, "has test.csv but no training table"),
        ({"train.csv": None, "train.zip": ""}, None, "unpack it"),
        ({"train2.csv": ""}, None, r"train.csv and train2.csv .* `file` under \[train\]"),
        ({"train.csv": "user,item,rating,score\n"}, None, "rating and score .* set `rating`"),
        ({"train.csv": "1,10,4\n"}, None, "no user column .* `header`"),
        ({"train.csv": "user,item,rating\n"}, None, "holds no ratings"),
        ({"train.csv": "user,item,rating\n1,2,3\n\n1,2,nan\n"}, None, "line 4: rating is 'nan'"),
        ({"train.csv": "user,item,rating\n,2,3\n"}, None, "line 2: user is missing"),
        ({"train.csv": "user,item,rating,date\n1,2,3,01/02/18\n"}, None, "line 2: date is"),
        ({"train.csv": "user,item,rating,date\n1,2,3,01/02/2018\n"}, None, "line 2: date is"),
        ({"sample.csv": "Id,rating\n", "test.csv": TEST}, None, "has no rows"),
        ({"sample.csv": "Id\n8\n7\n", "test.csv": TEST}, None, "must end in the predictions"),
        ({"train.csv": "user::item::rating\n1::2::3::4\n"}, None, "line 2: has 4 cells"),
        ({"train.csv": "Id,rating\nr1_c2,3\nr1,3\n"}, SPLIT, "line 3: Id is 'r1'"),
        ({"train.csv": "user,item,mark\n1,2,3\n", "test.csv": TEST}, None, "no rating column"),
        ({"sample.csv": "user,items\n1,10 20\n"}, 'metric = "rmse"', "end in lists of ids, but"),
        ({}, 'metric = "map@0"', "choose from: rmse, mae, map@K"),
        ({"sample.csv": "Id,rating\n1_10,0\n"}, None, r"under \[split\]"),
        ({"sample.csv": "Id,rating\n7,0\n9,0\n", "test.csv": TEST}, None, "line 3: '9' is not in"),
        ({"sample.csv": "No,rating\n3,0\n4,0\n", "test.csv": TEST}, None, "cannot be matched"),
        ({}, "scale = [3, 5]", r"train.csv, line 3: rating is '2.5', .* from 3 to 5"),
        ({}, "scale = [5, 1]", "scale must be"),
        ({}, 'metric = "auc"', "choose from: rmse, mae"),
        ({}, 'holdout = "last"', "holdout: input should be"),
        ({}, "[train]\nseperator = ','", "unknown key, train.seperator"),
        ({}, "[train]\nfile = 'a.csv'", "there is no file a.csv"),
        ({}, "[train]\nuser = 'who'", "has no column 'who'"),
        ({}, "[train]\nencoding = 'elvish'", "no known encoding"),
        ({}, "[train]\nheader = ['a', 'b']", "line 1: no one separator"),
        ({}, "[split]\nId = '('", "split.Id must be"),
        ({}, "metric = ", "not valid TOML.*line 1|end of document"),
    ],
)
def test_faults_say_what_to_mend(read, files, toml, message):
    with pytest.raises(InputError, match=message):
        read(files, toml)


def test_the_row_limit_holds(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="more than 1 rows"):
        read({})


@pytest.mark.parametrize("name", ["Competition.TOML", "competition.toml.txt"])
def test_the_settings_are_found_as_windows_names_them(lay_out, name):
    layout = describe(lay_out({name: 'metric = "MAE"'}))
    assert (layout.metric, layout.files[0].name, layout.passed_over) == ("mae", name, {})


@pytest.mark.parametrize("cell", ["43963.5", "12 May 2020 12:00:00", "12-May-2020 12:00"])
def test_a_spreadsheets_times(read, cell):
    train = read({"train.csv": f"user,item,rating,timestamp\n1,10,4,{cell}\n"}).train
    assert str(train["time"].item()) == "2020-05-12 12:00:00"
