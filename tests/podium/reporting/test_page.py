import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import podium
from features.errors import InputError
from podium.reporting.calibration import calibration
from podium.reporting.content import Bars, Headline, Note, Omitted, Section, Table
from podium.reporting.drawing import to_svg
from podium.reporting.page import render
from podium.reporting.shares import spread
from solution.trees import group_shares


def lettering(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_cities_are_drawn_as_typed(page):
    charts = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page.read_text())
    (cities,) = [t for t in (lettering(base64.b64decode(c)) for c in charts) if "City" in t]
    for city in ("<script>alert(1)</script>", "$x$ & $\\y$", "[bold]寿司\\x1b[31m"):
        assert city in "".join(cities)


def test_the_same_inputs_give_the_same_page(page, awkward_stars, fast):
    again = podium.report(awkward_stars, **fast)
    assert again.path == fast["workdir"] / "stars_report.html"
    assert again.fitted == []
    assert again.path.read_bytes() == page.read_bytes()


def test_every_block_keeps_text_as_text():
    text = "<i>\x00\uffff"
    chart = Bars(title=text, x_label=text, y_label=text, labels=[text], series={text: [1]})
    blocks = [Headline(text, text, text), Note(text, text, [text]), Omitted(text, text), chart]
    blocks.append(Table(text, [text], [[text]], text))
    html = render(text, text, [Section(text, blocks)]).decode()
    assert "<i>" not in html
    assert "\x00" not in html
    assert html.count("&lt;i&gt;\\x00") == 18
    assert lettering(to_svg(chart)).count("<i>\\x00\\uffff") == 4


def test_an_input_is_not_overwritten(awkward_stars, fast):
    with pytest.raises(InputError, match="is one of the inputs"):
        podium.report(awkward_stars, awkward_stars / "user.json", **fast)


def test_spread_bands_double():
    chart = spread(np.array([0, 1, 2, 3, 3, 9, 15, 16]), "users", "visits", "")
    assert chart.labels == ["0", "1", "2-3", "8-15", "16-31"]
    assert chart.series == {"Share of users": [1 / 8, 1 / 8, 3 / 8, 2 / 8, 1 / 8]}
    assert chart.title == "The 8 users have a median of 3 and at most 16 visits"


def test_calibration_is_weighted_and_skips_empty_bands():
    expected, truth, weights = np.array([[0.1, 0.1, 0.9], [0, 1, 1], [3, 1, 4]])
    chart = calibration(expected, truth, weights, np.array([0.3, 0.6]), "probability", "")
    np.testing.assert_allclose(chart.series["stack"], [[0.1, 0.9], [0.25, 1]])
    assert "off by 0.125 " in chart.title


def test_gain_is_shared_among_the_groups_that_have_any():
    shares = group_shares([("a.x", 1.0), ("b.x", 2.0), ("b.y.z", 1.0), ("c.x", 0.0)])
    assert list(shares.items()) == [("b", 0.75), ("a", 0.25)]
