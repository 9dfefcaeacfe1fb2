import polars as pl


def street(data, pairs):
    """A text category from a field that Podium itself does not use."""
    return data.raw("item").select("item", street=pl.col("address").str.extract(r"\d+ (.+)"))


def shouting(data, pairs):
    tips = data.raw("tip").drop_nulls("item")
    return tips.group_by("item").agg(marks=pl.col("text").str.count_matches("!").mean())


FEATURES = {"street": street, "shouting": shouting}
