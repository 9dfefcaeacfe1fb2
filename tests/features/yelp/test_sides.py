import polars as pl
import pytest
from polars.testing import assert_frame_equal

from features.errors import InputError
from features.ids import Ids
from features.words import with_words
from features.yelp.fields import BUSINESS_SCHEMA, USER_SCHEMA
from features.yelp.sides import YelpSides, read_sides

ANN = {"user_id": "-ann"}
INN = {"business_id": "inn"}

OLD_USER = ANN | {
    "yelping_since": "1971-02",
    "votes": {"funny": 2, "useful": 1, "cool": 3},
    "compliments": {"hot": 4, "photos": 5},
    "elite": [2020, 2019],
    "friends": ["7", "stranger", "007"],
}
FLAT_USER = {name: value for name, value in OLD_USER.items() if not isinstance(value, dict)} | {
    f"{name}.{key}": count
    for name in ("votes", "compliments")
    for key, count in OLD_USER[name].items()
}
NEW_USER = ANN | {
    "yelping_since": "1971-02-01 23:59:59",
    "useful": 1,
    "funny": 2,
    "cool": 3,
    "compliment_hot": 4,
    "compliment_photos": 5,
    "elite": "2019,20,20",
    "friends": "007, 7, stranger",
}
OLD_BUSINESS = INN | {
    "full_address": "1 Mill Rd\nNewtown, ZZ 00123",
    "open": True,
    "categories": ["Men's Hats", "Beer, Wine & Spirits", "Kid's Crêpes"],
    "attributes": {"Wi-Fi": "free", "Price Range": 2, "Parking": {"lot": True, "valet": False}},
    "hours": {"Sunday": {"close": "02:00", "open": "09:30"}},
}
MIDDLE_BUSINESS = OLD_BUSINESS | {
    "attributes": [
        "WiFi: free",
        "RestaurantsPriceRange2: 2",
        "BusinessParking: {'lot': True, 'valet': False}",
    ],
    "hours": ["Sunday 9:30-2:0"],
}
NEW_BUSINESS = INN | {
    "postal_code": "00123",
    "is_open": 1,
    "categories": "Men's Hats, Beer, Wine & Spirits, Kid's Crêpes",
    "attributes": {
        "WiFi": "u'free'",
        "HasTV": "None",
        "RestaurantsPriceRange2": "2",
        "BusinessParking": "{u'lot': True, 'garage': None, 'valet': False}",
    },
    "hours": {"Sunday": "9:30-2:0", "Monday": None},
}
FLAT_BUSINESS = INN | {
    "business_postal_code": "00123",
    "is_open": 1,
    "categories": "Men's Hats;Beer, Wine & Spirits;Kid's Crêpes",
    "attributes.Wi-Fi": "free",
    "attributes.Price Range": 2.0,
    "attributes.Good For Kids": None,
    "attributes.Good for Kids": None,
    "attributes.Parking.lot": True,
    "attributes.Parking.valet": False,
    "hours.Sunday.close": "02:00",
    "hours.Sunday.open": "09:30",
    "hours.Monday.close": "",
    "hours.Monday.open": "",
}
CHECKINS = [
    {"checkin_info": {"23-0": 1, "0-1": 2, "9-1": 1}},
    {"time": ["Sun-23:1", "Mon-0:2", "Mon-9:1"]},
    {"time": {"Sun-23": 1, "Mon-0": 2, "Mon-9": 1, "Tue-1": 0}},
    {"time": {"Sunday": {"23:00": 1}, "Friday": None, "Monday": {"0:00": 2, "9:00": 1}}},
    {"date": "2018-04-01 23:10:00, 2018-04-02 00:00:00, 2018-04-02 09:59:59, 2018-04-09 00:30:00"},
    {
        "checkin_info.23-0": 1,
        "checkin_info.0-1": 2,
        "checkin_info.9-1": 1,
        "checkin_info.5-5": None,
    },
]


def tables_of(sides):
    return {name: table for name, table in vars(sides).items() if isinstance(table, pl.DataFrame)}


@pytest.fixture(params=["json", "csv", "parquet"])
def saved(request, tmp_path, sides):
    """Read one row that was saved in each format. CSV holds Python reprs, as pandas writes it."""

    def saved(name, row):
        if request.param == "json":
            return sides(**{name: [row]})
        if request.param == "csv":
            cells = {key: str(value) for key, value in row.items()}
            pl.DataFrame([cells]).write_csv(tmp_path / f"{name}.csv")
        else:
            pl.DataFrame([row]).write_parquet(tmp_path / f"{name}.parquet")
        return sides()

    return saved


@pytest.mark.parametrize("content", [None, "profiles"])
def test_the_schemas_never_vary(sides, content):
    names = ("user", "business", "checkin", "tip", "photo") if content else ()
    read = sides(**{name: [NEW_USER | NEW_BUSINESS | {"date": "2018-04-01"}] for name in names})
    blank = YelpSides.of(
        users=pl.DataFrame(schema=USER_SCHEMA), items=pl.DataFrame(schema=BUSINESS_SCHEMA)
    )
    for name, table in tables_of(blank).items():
        assert getattr(read, name).schema == table.schema
    assert read.users["user_id"].to_list() == ["-ann", "007", "7", None]
    assert read.items["has_profile"].to_list() == [False, content == "profiles", False]


@pytest.mark.parametrize("user", [OLD_USER, FLAT_USER, NEW_USER])
def test_users_of_every_vintage(saved, user):
    read = saved("user", user | {"review_count": 8, "average_stars": 3.25, "fans": 6})
    profiles = read.users.select(*USER_SCHEMA)
    assert profiles.row(0) == ("-ann", True, 8, 3.25, 1, 2, 3, 6, 9, 3, [2019, 2020], 396)
    assert profiles.row(1) == ("007", False, *[None] * 10)
    assert read.friends.rows() == [(0, 1), (0, 2)]


@pytest.mark.parametrize("none", ["None", ["None"], [], "", None])
def test_every_way_to_say_none(sides, none):
    read = sides(
        user=[ANN | {"fans": 1, "friends": none, "elite": none}],
        business=[INN | {"stars": 1, "categories": none, "attributes": none, "hours": none}],
    )
    assert read.users.select("friend_count", "elite").row(0) == (0, [])
    assert all(t.is_empty() for t in (read.friends, read.categories, read.attributes, read.hours))


@pytest.mark.parametrize("business", [OLD_BUSINESS, MIDDLE_BUSINESS, NEW_BUSINESS, FLAT_BUSINESS])
def test_businesses_of_every_vintage(saved, business):
    read = saved("business", business | {"name": "Inn", "stars": 4.5, "latitude": -1.25})
    profile = ("inn", True, None, 4.5, "Inn", None, None, "00123", -1.25, None, True)
    assert read.items.select(*BUSINESS_SCHEMA).row(1) == profile
    names = ["Beer, Wine & Spirits", "Kid's Crêpes", "Men's Hats"]
    assert read.categories.rows() == [(1, name) for name in names]
    assert read.attributes.rows() == [
        (1, "BusinessParking.lot", "True"),
        (1, "BusinessParking.valet", "False"),
        (1, "RestaurantsPriceRange2", "2"),
        (1, "WiFi", "free"),
    ]
    assert read.hours.rows() == [(1, 6, 9.5, 2.0)]


def test_listed_categories_stay_whole(sides):
    names = ["24", "Nuts, Bolts", 'The "Best": [Hot]']
    assert sides(business=[INN | {"categories": names}]).categories["category"].to_list() == names


def test_an_attribute_that_contradicts_itself_is_unknown(sides):
    attributes = {"Good For Kids": True, "Good for Kids": False, "Alcohol": "none"}
    read = sides(business=[INN | {"attributes": attributes}])
    assert read.attributes.rows() == [(1, "Alcohol", "none")]


@pytest.mark.parametrize("shape", CHECKINS)
def test_checkins_of_every_shape(saved, shape):
    assert saved("checkin", INN | shape).checkins.rows() == [
        (1, 0, 0, 2),
        (1, 0, 9, 1),
        (1, 6, 23, 1),
    ]


def test_a_tip_needs_only_one_known_id(sides):
    tip = {"date": "1971-01-02 10:00:00", "text": "go"}
    tips = [
        ANN | {"business_id": "x", "likes": 2} | tip,
        INN | {"user_id": "x", "compliment_count": 3} | tip,
        {"user_id": "x", "business_id": "x"} | tip,
    ]
    go = with_words(pl.DataFrame({"text": ["go"]})).item().to_list()
    assert sides(tip=tips).tips.rows() == [(None, 1, 366, 3, go), (0, None, 366, 2, go)]


def test_photos_are_counted_by_label(sides):
    photos = [INN | {"label": label} for label in ("menu", "food", None, "menu")]
    assert sides(photo=photos).photos.rows() == [(1, "food", 1), (1, "menu", 2), (1, "none", 1)]


@pytest.mark.usefixtures("any_block_size")
def test_line_order_and_identical_repeats_change_nothing(sides):
    tables = {
        "user": [NEW_USER, {"user_id": "7", "friends": "-ann"}],
        "business": [NEW_BUSINESS, OLD_BUSINESS | {"business_id": "bar"}],
        "checkin": [INN | CHECKINS[0], {"business_id": "bar"} | CHECKINS[4]],
    }
    once = sides(**tables)
    twice = sides(**{name: rows[::-1] + rows for name, rows in tables.items()})
    for name, table in tables_of(once).items():
        assert_frame_equal(getattr(twice, name), table)


def test_fields_first_seen_late_are_kept(sides):
    strangers = [{"user_id": f"x{number}"} for number in range(150)]
    assert sides(user=[*strangers, ANN | {"fans": 2}]).users["fans"][0] == 2


@pytest.mark.parametrize(
    ("table", "row", "cause"),
    [
        ("user", {"name": "Ann"}, "user_id is missing"),
        ("user", {"user_id": "7", "fans": 1}, "user 7 is on line 1 too"),
        ("user", ANN | {"fans": "many"}, "fans is 'many'"),
        ("user", ANN | {"average_stars": 7}, "average_stars is '7'"),
        ("user", ANN | {"elite": "2019,soon"}, "elite is"),
        ("user", ANN | {"votes": {"cool": "many"}}, "votes is"),
        ("user", ANN | {"yelping_since": "2018-13-01"}, "yelping_since is"),
        ("business", {"business_id": "#NAME?"}, "business_id is"),
        ("business", INN | {"is_open": "perhaps"}, "is_open is"),
        ("business", INN | {"hours": {"Monday": "9:00 am-5:00 pm"}}, "hours holds"),
        ("business", INN | {"attributes": ["WiFi"]}, "attributes holds"),
        ("business", INN | {"attributes": {"Music": "{'dj': Tr"}}, "attributes holds"),
        ("business", INN | {"attributes": "{'a': " * 2000 + "1" + "}" * 2000}, ".* 20 levels"),
        ("checkin", INN | {"time": {"Mon-24": 1}}, "'Mon-24:1' is not"),
        ("checkin", INN | {"time": {"9:00": 1}}, "'9:00:1' is not"),
        ("checkin", INN | {"date": "2018-04-01 10:00:00, 2018-04-31 10:00:00"}, "date is"),
        ("tip", ANN | INN | {"date": "2018-02-30"}, "date is"),
    ],
)
def test_a_damaged_side_table_names_its_line(sides, table, row, cause):
    with pytest.raises(InputError, match=rf"{table}\.json, line 2: {cause}"):
        sides(**{table: [{"user_id": "7", "business_id": "bar"}, row]})


def test_checkins_of_an_unknown_shape_are_refused(sides):
    with pytest.raises(InputError, match="line 1: has none of"):
        sides(checkin=[INN | {"weekday": "Mon", "hour": 9}])


def test_a_task_without_ids_has_only_the_row_for_strangers(tmp_path, write):
    write("user.json", [NEW_USER])
    write("business.json", [NEW_BUSINESS])
    nobody = pl.Series(dtype=pl.String)
    tables = tables_of(read_sides(tmp_path, Ids("user", nobody), Ids("item", nobody)))
    for name in ("users", "items"):
        assert tables.pop(name)["has_profile"].to_list() == [False]
    assert all(table.is_empty() for table in tables.values())


def test_kaggles_edition(sides, write):
    write("yelp_business.csv", 'business_id,name\ninn,"""The Inn"""\n')
    write("yelp_business_attributes.csv", "business_id,HasTV,BusinessParking_lot\ninn,Na,True\n")
    write("yelp_business_hours.csv", "business_id,monday,sunday\ninn,None,9:30-2:0\n")
    write(
        "yelp_checkin.csv", "business_id,weekday,hour,checkins\ninn,Sun,23:00,1\ninn,Mon,0:00,2\n"
    )
    read = sides()
    assert read.items["name"][1] == "The Inn"
    assert read.attributes.rows() == [(1, "BusinessParking.lot", "True")]
    assert read.hours.rows() == [(1, 6, 9.5, 2.0)]
    assert read.checkins.rows() == [(1, 0, 0, 2), (1, 6, 23, 1)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ([{"user_id": "b'-ann'", "fans": 1}], "names no user of the competition"),
        ([ANN | {"followers": 1}], "has no value in any field.*followers"),
        ("version https://git-lfs.example/spec/v1\n", "is a Git LFS pointer"),
        ('{"user_id":{"0":"-ann"},"fans":{"0":1}}', "is one object of columns.*lines=True"),
    ],
)
def test_a_file_that_describes_nobody_is_refused(sides, write, content, cause):
    write("user.json", content)
    with pytest.raises(InputError, match=rf"user\.json: {cause}"):
        sides()


def test_checkin_hours_in_utc_give_the_features_of_local_ones(sides):
    def features(late):
        counts = {hour: 300 - 50 * min(abs(hour - 16), 5) for hour in range(24) if not 1 < hour < 5}
        slots = {f"{(h + late) % 24}-{5 + (h + late) // 24}": n for h, n in counts.items()}
        return sides(checkin=[INN | {"checkin_info": slots}]).items.select("^.*checkins.*$").row(1)

    assert features(7) == features(0)
