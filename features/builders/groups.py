"""The feature groups, by the names that `--without` takes."""

from features.builders import profiles, ratings, recency, tastes, text, visits
from features.builders.assemble import Builder

RATING_BUILDERS: dict[str, Builder] = {
    builder.__name__: builder
    for builder in (
        ratings.statistics,
        ratings.implicit,
        ratings.totals,
        ratings.repeats,
        profiles.profile,
        profiles.attributes,
        profiles.hours,
        profiles.checkins,
        profiles.photos,
        tastes.categories,
        tastes.chain,
        tastes.place,
        tastes.friends,
        recency.time,
        text.tips,
        text.lexicon,
    )
}

VISIT_BUILDERS: dict[str, Builder] = {
    builder.__name__: builder for builder in (visits.activity, visits.popularity, visits.tastes)
}
