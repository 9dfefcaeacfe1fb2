"""Other tools: the export, their predictions in the stack, and the refusal of in-sample ones."""

import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import podium
from podium import InputError

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
BASELINES = {"stars": "mean", "last-review": "mean", "ratings": "mean", "visits": "user-user"}


@pytest.fixture(scope="module")
def exported(large_sample, tmp_path_factory):
    """The tables of a task, and the options that they are for."""
    made = {}

    def export(task):
        if task not in made:
            work = tmp_path_factory.mktemp(task)
            options = {"preset": "fast", "workdir": work, "stacker": "blend"}
            options |= {"predictors": BASELINES.get(task, "popular"), "profile_totals": False}
            paths = podium.validate(large_sample / task, work / "export", **options).exported
            made[task] = {path.stem: pl.read_parquet(path) for path in paths}, options
        return made[task]

    return export


def biases(rows, asked):
    user, item = rows.columns[:2]
    rating = next(name for name in rows.columns if name in ("stars", "rating"))
    mean = rows[rating].mean()
    rows, asked = rows.with_columns(left=pl.col(rating) - mean), asked.with_columns(p=mean)
    for side in (item, user):
        offsets = rows.group_by(side).agg(offset=pl.sum("left") / (pl.len() + 2))
        rows, asked = (
            each.join(offsets, side, "left", maintain_order="left") for each in (rows, asked)
        )
        rows = rows.with_columns(pl.col("left") - pl.col("offset")).drop("offset")
        asked = asked.with_columns(pl.col("p") + pl.col("offset").fill_null(0)).drop("offset")
    return asked["p"]


def ridge(rows, asked, penalty=100):
    visible, visits = (rows[name].to_numpy().astype(float) for name in ("visible", "visits"))
    gram = visible.T @ visible + penalty * np.eye(visible.shape[1])
    return pl.Series(asked["visible"].to_numpy() @ np.linalg.solve(gram, visible.T @ visits))


def neighbours(rows, asked, seen=None):
    user, item = rows.columns[:2]
    users, items = (rows[name].unique().sort() for name in (user, item))

    def matrix_of(pairs):
        pairs = pairs.filter(
            pl.col(user).is_in(users.implode()), pl.col(item).is_in(items.implode())
        )
        matrix = np.zeros((len(users) + 1, len(items)))
        matrix[users.search_sorted(pairs[user]), items.search_sorted(pairs[item])] = 1
        return matrix

    matrix, codes = matrix_of(rows), users.search_sorted(asked[user]).to_numpy().astype(int)
    codes = np.where(asked[user].is_in(users.implode()), codes, -1)
    scores = matrix[codes] @ (matrix.T @ matrix / (matrix.sum(0) + 5) ** 0.5)
    scores -= 1e9 * (matrix if seen is None else matrix_of(seen))[codes]
    return pl.Series(items.to_numpy()[np.argsort(-scores, axis=1, kind="stable")[:, :30]].tolist())


TOOLS = {"visits": ridge, "top-k": neighbours}


def answers(tables, tool, learns_from=lambda fit: fit):
    training = tables["training"]
    return pl.concat(
        asked.select("row_id", prediction=tool(training.filter(learns_from(fit)), asked))
        for (fit,), asked in tables["queries"].group_by("fit")
    )


@pytest.mark.parametrize("task", ["stars", "last-review", "ratings", "visits"])
def test_the_export_has_every_fold_and_lines_up_by_row_id(exported, task):
    tables, options = exported(task)
    splits, queries, training = tables["splits"], tables["queries"], tables["training"]
    assert sorted(splits["fold"].unique()) == [0, 1, 2, 3, 4]
    assert splits["row_id"].is_unique().all()
    assert queries["row_id"].equals(tables["features"]["row_id"])
    answered = pl.concat(tables[n]["row_id"] for n in ("out_of_fold", "predictions", "test"))
    assert set(answered) == set(queries["row_id"])
    assert options["predictors"] in tables["test"].columns
    assert training["validation"].sum() == len(splits)
    for number, rows in splits.group_by("fold"):
        assert training[f"fold_{number[0]}"].sum() == len(splits) - len(rows)
        assert set(queries.filter(fit=f"fold_{number[0]}")["row_id"]) == set(rows["row_id"])


def test_no_answer_of_a_last_review_is_among_the_training_rows(exported):
    tables, _ = exported("last-review")
    assert "test" not in tables["queries"]["fit"]
    assert len(tables["training"]) == len(tables["splits"])


@pytest.mark.parametrize("task", ["stars", "last-review", "ratings", "visits", "top-k"])
def test_an_honest_tool_joins_the_stack_and_reaches_the_file(
    exported, large_sample, tmp_path, task
):
    tables, options = exported(task)
    given = answers(tables, TOOLS.get(task, biases))
    given.sample(fraction=1, shuffle=True, seed=0).write_parquet(file := tmp_path / "tool.parquet")
    board = podium.validate(large_sample / task, tmp_path / "again", external=file, **options)
    assert board.leak is None
    assert board.change.value > 0
    assert podium.submit(large_sample / task, external=file, **options).weights["tool"] >= 0.5
    tested = pl.read_parquet(tmp_path / "again" / "test.parquet").join(given, "row_id")
    assert len(tested) == len(tables["test"])
    if task == "top-k":
        assert (tested["tool"].list.head(5) == tested["prediction"].list.head(5)).all()
    elif task != "visits":
        assert np.corrcoef(tested["tool"], tested["prediction"])[0, 1] > 0.99


@pytest.mark.parametrize(
    ("task", "tool", "learns_from"),
    [
        ("stars", biases, lambda fit: "validation"),
        ("last-review", biases, lambda fit: "validation"),
        ("ratings", biases, lambda fit: "test"),
        ("ratings", biases, lambda fit: "test" if fit == "validation" else fit),
        ("visits", lambda rows, asked: ridge(rows, asked, 1), lambda fit: "validation"),
        ("visits", lambda rows, asked: ridge(rows, asked, 1), lambda fit: "test"),
        ("top-k", neighbours, lambda fit: "test"),
    ],
)
def test_in_sample_predictions_are_refused(
    exported, large_sample, tmp_path, task, tool, learns_from
):
    tables, options = exported(task)
    answers(tables, tool, learns_from).write_parquet(file := tmp_path / "tool.parquet")
    with pytest.raises(InputError, match=r"tool\.parquet is a likely leak.*in sample"):
        podium.submit(large_sample / task, tmp_path / "out.csv", external=file, **options)
    assert not (tmp_path / "out.csv").exists()


def test_a_file_as_a_spreadsheet_or_pandas_saves_it_is_the_same(exported, large_sample, tmp_path):
    tables, options = exported("stars")
    given = answers(tables, biases).with_columns(pl.col("prediction").round(4))
    forms = {
        "clean": given.write_csv().encode(),
        "excel": given.rename({"row_id": "Row ID"})
        .write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")
        .encode("utf-8-sig"),
        "pandas": given.cast(pl.Float64).with_row_index("").write_csv().encode(),
    }
    files = set()
    for name, content in forms.items():
        (file := tmp_path / f"tool.{name}.csv").write_bytes(content)
        files.add(podium.submit(large_sample / "stars", external=file, **options).path.read_bytes())
    assert len(files) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.sort("row_id").tail(-2), "lacks 2 of the .* fit fold_0"),
        (lambda rows: rows.with_columns(row_id=pl.int_range(pl.len())), "line 2: row_id 0 is no"),
        (lambda rows: rows.with_columns(prediction=pl.lit("x")), "line 2: prediction is 'x'"),
        (
            lambda rows: rows.with_columns(prediction=None),
            "only empty predictions for the fit fold_0",
        ),
        (lambda rows: rows.rename({"row_id": "id"}), "needs the columns row_id and prediction"),
        (lambda rows: rows.vstack(rows[0].with_columns(prediction=9.0)), "an earlier row too"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(exported, large_sample, tmp_path, change, message):
    tables, options = exported("stars")
    change(answers(tables, biases)).write_csv(file := tmp_path / "tool.csv")
    with pytest.raises(InputError, match=message):
        podium.submit(large_sample / "stars", external=file, **options)


def test_a_file_may_have_the_name_of_one_of_podiums_predictors(exported, large_sample, tmp_path):
    tables, options = exported("stars")
    answers(tables, biases).write_csv(file := tmp_path / "svd.csv")
    assert "svd.csv" in podium.submit(large_sample / "stars", external=file, **options).weights


def test_a_file_for_other_folds_is_refused(exported, large_sample, tmp_path):
    tables, options = exported("stars")
    answers(tables, biases).write_csv(file := tmp_path / "tool.csv")
    with pytest.raises(InputError, match="no query of this run's folds"):
        podium.submit(large_sample / "stars", external=file, seed=1, **options)


def test_the_manuals_round_trip_with_surprise(sample, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    assert cli("validate", sample / "stars", "--preset", "fast", "--export", "export")[0] == 0
    runpy.run_path(str(EXAMPLES / "round_trip.py"))
    status, out, _ = cli("submit", sample / "stars", "--external", "surprise.csv")
    assert (status, "surprise (" in out) == (0, True)
    assert "surprise" in podium.report(sample / "stars", external="surprise.csv").path.read_text()
