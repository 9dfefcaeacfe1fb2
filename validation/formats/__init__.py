"""The files to hand in: how they are written, and the strict check that reads them back."""

from validation.formats.checks import Format, FormatError
from validation.formats.described import lists_format, pairs_format, submission_format
from validation.formats.ratings import RATINGS_HEADER, RatingsFormat
from validation.formats.visits import VisitsFormat

__all__ = [
    "RATINGS_HEADER",
    "Format",
    "FormatError",
    "RatingsFormat",
    "VisitsFormat",
    "lists_format",
    "pairs_format",
    "submission_format",
]
