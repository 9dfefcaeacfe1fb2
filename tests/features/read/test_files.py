import gzip
import subprocess
import sys
import tarfile
import zipfile

import pytest

from features.errors import InputError
from features.read.finding import find
from features.read.text import read_text, text_blocks


@pytest.mark.parametrize(
    "name", ["review.json", "Reviews.CSV", "yelp_academic_dataset_review.json.gz", "review.parquet"]
)
def test_a_table_is_found_under_any_usual_name(tmp_path, write, name):
    write("review_train.json", "")
    write("review.json.bak", "")
    path = write(name, "")
    assert find(tmp_path, "review") == path


def test_the_first_name_present_wins(tmp_path, write):
    write("yelp_val.csv", "")
    path = write("yelp_val_in.csv", "")
    (tmp_path / "yelp_test.csv").mkdir()
    assert find(tmp_path, "yelp_test", "yelp_val_in", "yelp_val") == path
    assert find(tmp_path, "user") is None


def test_two_candidates_are_both_named(tmp_path, write):
    write("tip.json", "")
    write("tips.csv", "")
    with pytest.raises(InputError, match=r"tip\.json and tips\.csv"):
        find(tmp_path, "tip")


def test_an_archive_is_found_only_until_it_is_unpacked(tmp_path, write):
    packed = write("user.json.zip", "")
    assert find(tmp_path, "user") == packed
    unpacked = write("user.json", "")
    assert find(tmp_path, "user") == unpacked


def test_missing_paths_are_input_errors(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        find(tmp_path / "nowhere", "user")
    with pytest.raises(InputError, match="No such file"):
        read_text(tmp_path / "nothing.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_text_is_decoded_and_keeps_its_line_ends(write, encoding):
    text = "Café Crêpe\r\nThe Old Mill\n"
    assert read_text(write("names.csv", text.encode(encoding))) == text


def test_an_accent_far_down_is_still_utf8(write):
    text = "plain\n" * 50_000 + "Café\n"
    assert read_text(write("names.csv", text))[-5:] == "Café\n"


@pytest.mark.parametrize(
    ("content", "end"),
    [
        (b"a" * 199_997 + "\nJé\n".encode(), "Jé\n"),
        (b"plain\n" * 50_000 + b"Caf\xe9 \x80\n", "Café €\n"),
        (b"na\xefve\n" + "José\n".encode(), "naïve\nJosé\n"),
    ],
    ids=["an accent across byte 200,000", "a late Windows accent", "a stray byte"],
)
def test_no_byte_changes_how_the_others_are_read(write, content, end):
    blocks = text_blocks(write("names.csv", content), size=1000)
    assert b"".join(block.data for block in blocks).decode().endswith(end)


@pytest.mark.parametrize(("byte", "encoding"), [(b"\x81", None), (b"\xe9", "utf-8")])
def test_a_bad_byte_far_down_is_located(write, byte, encoding):
    with pytest.raises(InputError, match="line 50001: is not utf-8"):
        list(text_blocks(write("names.csv", b"plain\n" * 50_000 + byte + b"\n"), encoding))


def test_an_endless_line_is_refused(write, monkeypatch):
    monkeypatch.setattr("features.read.text.BLOCK_CHARACTERS", 10)
    monkeypatch.setattr("features.read.text.MAX_LINE_CHARACTERS", 20)
    with pytest.raises(InputError, match="line 2: is too long"):
        list(text_blocks(write("user.json", "{}\n" + "x" * 99)))


def test_a_cut_off_gzip_is_refused(write):
    with pytest.raises(InputError, match="cannot be read"):
        read_text(write("user.json.gz", gzip.compress(b"{}\n" * 99)[:-9]))


def test_archives_must_be_unpacked(tmp_path, write):
    inner = write("inner.json", "{}\n")
    with tarfile.open(tmp_path / "user.json", "w:gz") as archive:
        archive.add(inner, "inner.json")
    with zipfile.ZipFile(tmp_path / "tip.json", "w") as archive:
        archive.write(inner, "inner.json")
    for name in ("user.json", "tip.json"):
        with pytest.raises(InputError, match="unpack"):
            read_text(tmp_path / name)


def test_finding_files_imports_nothing_heavy():
    code = "import sys, features.read.finding, features.read.text"
    check = "assert not {'polars', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", f"{code}; {check}"], check=True)
