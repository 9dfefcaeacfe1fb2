"""`top-k`: any competition that asks for a ranked list of items for each user."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from features.builders.groups import TOP_K_BUILDERS
from features.catalogue import Catalogue
from features.columns import ITEM
from features.errors import InputError
from features.folder import Layout, describe, read_tables
from features.folder.settings import TOML, cutoff_of
from features.log import Log, candidates_for
from features.ordinary_sides import sides_of
from podium.competitions.competition import OUTPUT, Competition, Split, text_digest
from podium.competitions.logs import log_of, split_log, split_tables
from podium.options import Options
from solution.top_k.kind import TOP_K as KIND
from solution.top_k.kind import TOP_LISTS
from validation.answers import Answers
from validation.formats import Format, lists_format
from validation.list_answers import folder_lists
from validation.ranking import ranking_metrics
from validation.splitters.interactions import RandomLikes
from validation.submissions import Reader, submitted_lists

USUAL_LENGTH = 10


def competition_of(layout: Layout, options: Options) -> Competition:
    """The metric is the one asked for, or the folder's own, or else MAP over the whole list."""
    cutoff, k = cutoff_of(options.metric), _length(layout, options)
    if cutoff and cutoff > k:
        raise InputError(f"the lists hold {k} items, which is too few for {options.metric}")
    return scored_by(options.metric if cutoff else layout.metric or f"map@{k}")


def scored_by(metric: str | None) -> Competition:
    """With that metric first, and the other two at its cutoff."""
    metrics = ranking_metrics(cutoff_of(metric) or USUAL_LENGTH, metric)
    return Competition(
        name="top-k",
        kind=KIND,
        builders=TOP_K_BUILDERS,
        outputs=dict.fromkeys(metrics, OUTPUT),
        files=lambda folder, options: list(describe(folder, options.test).files),
        split=_split,
        format=_format,
        submissions=_submissions,
        answers=partial(_answers, metrics[0].name),
        catalogue=_catalogue,
        figures=lambda truth, predictions, scores: {},
    )


def of_likes(rated: Competition, metric: str) -> Competition:
    """A rating competition's folder as a log of likes, to judge its top lists by."""

    def split(folder: Path, options: Options) -> Split:
        catalogue = rated.catalogue(folder, options)
        log, names = catalogue.log, catalogue.names
        assert log is not None, "only a matrix has none"
        assert names is not None
        log = replace(log, candidates=candidates_for(cutoff_of(metric) or 0))
        return replace(
            split_log(
                log, len(log.known), RandomLikes(), names, text_digest(log.sides.decode(log.known))
            ),
            inputs=[f"A like is a rating of {log.least_liked:g} or more, or one that is secret."],
        )

    def refuse(folder: Path, options: Options | None = None) -> NoReturn:
        cause = f"asks for ratings, so {metric} can judge its top lists, but no submission"
        raise InputError.at(folder, None, cause)

    lists = replace(scored_by(metric), kind=TOP_LISTS, split=split, format=refuse, answers=refuse)
    return replace(lists, files=rated.files, catalogue=rated.catalogue)


def _length(layout: Layout, options: Options) -> int:
    """A sample's lists keep their length under any metric."""
    asked = cutoff_of(options.metric)
    if layout.sample and not (layout.k or asked):
        cause = f'its lists are empty; say how long they are in {TOML}, as in metric = "map@10"'
        raise InputError.at(layout.sample, None, cause)
    return (layout.k if layout.sample else asked or layout.k) or asked or USUAL_LENGTH


def _split(folder: Path, options: Options) -> Split:
    layout = describe(folder, options.test)
    k, repeats = _length(layout, options), bool(layout.settings.repeats)
    made = split_tables(read_tables(layout), layout.holdout, repeats, k)
    assert isinstance(made.final, Log)
    # A format that cannot be met stops a submission, but not a leaderboard or a model.
    with suppress(InputError):
        made = replace(made, format=lists_format(layout, made.final.sides.ids[ITEM].ids, k))
    return made


def _format(folder: Path, options: Options) -> Format:
    layout = describe(folder, options.test)
    items = sides_of(read_tables(layout)).ids[ITEM].ids
    return lists_format(layout, items, _length(layout, options))


def _submissions(folder: Path, options: Options) -> Reader:
    layout = describe(folder, options.test)
    tables, like = read_tables(layout), layout.sources["train"][0].roles.columns
    assert tables.test is not None, "the format has been found, and needs one"
    items = sides_of(tables).ids[ITEM]
    return partial(submitted_lists, tables.test, items, _length(layout, options), like)


def _answers(metric: str, folder: Path) -> Answers:
    return folder_lists(describe(folder), metric)


def _catalogue(folder: Path, options: Options) -> Catalogue:
    layout = describe(folder, options.test)
    log, _ = log_of(read_tables(layout), bool(layout.settings.repeats), USUAL_LENGTH)
    return Catalogue.of(log)


TOP_K = scored_by(None)
