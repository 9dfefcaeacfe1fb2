import json
import shutil
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest

import podium
from podium.commands import report as command
from podium.reporting.content import Omitted

AWKWARD = ["<script>alert(1)</script>", "$x$ & $\\y$", "[bold]寿司\x1b[31m"]


class Told(NamedTuple):
    """A report's result, and the sections that it would draw."""

    result: command.Report
    sections: list

    def blocks(self, kind, **fields):
        return [
            block
            for section in self.sections
            for block in section.blocks
            if isinstance(block, kind) and fields.items() <= vars(block).items()
        ]

    def one(self, kind, **fields):
        (block,) = self.blocks(kind, **fields)
        return block

    @property
    def omitted(self):
        return {block.subject: block.reason for block in self.blocks(Omitted)}


@pytest.fixture(scope="session")
def fast(tmp_path_factory):
    """Options under which the tests share their fits."""
    return {"preset": "fast", "workdir": tmp_path_factory.mktemp("work")}


@pytest.fixture(scope="session")
def tell(fast):
    """Runs the report but for its drawing, which is the slow part."""

    def tell(folder, **options):
        with patch.object(command, "render", return_value=b"") as render:
            result = podium.report(folder, **fast | options)
        return Told(result, render.call_args.args[2])

    return tell


@pytest.fixture(scope="session")
def awkward_stars(sample, tmp_path_factory):
    """The stars sample, with markup for cities and no profile for its first three users."""
    folder = Path(shutil.copytree(sample / "stars", tmp_path_factory.mktemp("data") / "<b>stars"))
    businesses = map(json.loads, (folder / "business.json").read_text().splitlines())
    lines = [json.dumps(b | {"city": AWKWARD[n % 3]}) + "\n" for n, b in enumerate(businesses)]
    (folder / "business.json").write_text("".join(lines))
    rows = (folder / "yelp_train.csv").read_text().splitlines()[1:]
    dropped = sorted({row.split(",")[0] for row in rows})[:3]
    users = (folder / "user.json").read_text().splitlines(keepends=True)
    kept = [line for line in users if json.loads(line)["user_id"] not in dropped]
    (folder / "user.json").write_text("".join(kept))
    return folder


@pytest.fixture(scope="session")
def page(awkward_stars, fast, tmp_path_factory):
    return podium.report(awkward_stars, tmp_path_factory.mktemp("page") / "page.html", **fast).path
