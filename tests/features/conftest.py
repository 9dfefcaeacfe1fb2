import json

import polars as pl
import pytest

from features.read import files
from features.yelp.sides import read_sides


@pytest.fixture
def write(tmp_path):
    """Write bytes, text, or a list of objects as JSON lines, and give the path."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(params=[1 << 20, 7], ids=["one block", "many blocks"])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", request.param)


@pytest.fixture
def sides(tmp_path, write):
    """Write the given tables, and read the folder for three users and two businesses."""

    def sides(**tables):
        for name, rows in tables.items():
            write(f"{name}.json", rows)
        return read_sides(tmp_path, pl.Series(["-ann", "007", "7"]), pl.Series(["bar", "inn"]))

    return sides
