"""python -m benchmarks.yelp2018 FOLDER: the score on your own copy of that split, with no kit.

FOLDER holds LightGCN's `train.txt` and `test.txt`, in which a line is a user and then their items.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import typer

import podium


def pairs_in(path: Path) -> pl.DataFrame:
    ids = pl.read_lines(path).to_series().str.extract_all(r"\d+")
    lists = pl.DataFrame({"user": ids.list.first(), "item": ids.list.slice(1)})
    return lists.explode("item").drop_nulls()


def main(folder: Path, preset: str = "full") -> None:
    train, test = (pairs_in(folder / name) for name in ("train.txt", "test.txt"))
    with TemporaryDirectory() as scratch:
        (data := Path(scratch, "data")).mkdir()
        train.write_csv(data / "train.csv")
        test.select("user").unique(maintain_order=True).write_csv(data / "test.csv")
        test.write_csv(answers := Path(scratch, "answers.csv"))
        run = podium.submit(data, metric="recall@20", preset=preset, workdir=scratch, progress=True)
        for name, score in podium.score(run.path, answers, metric="recall@20").scores.items():
            print(name, score)


if __name__ == "__main__":
    typer.run(main)
