"""Names of the columns that pass between readers, builders and predictors."""

from typing import Final

# Ids as the files spell them.
USER_ID: Final = "user_id"
BUSINESS_ID: Final = "business_id"
ID_PAIR: Final = (USER_ID, BUSINESS_ID)

# Integer codes: positions in the sorted ids, and so row numbers of the profile tables.
USER: Final = "user"
BUSINESS: Final = "business"
PAIR: Final = (USER, BUSINESS)

STARS: Final = "stars"
PREDICTION: Final = "prediction"
TEXT: Final = "text"
TIME: Final = "time"  # a datetime in UTC, as exact as the file has it
DAY: Final = "day"  # whole days since 1970

# A profile's totals. They count ratings that a competition hides.
AVERAGE_STARS: Final = "average_stars"
REVIEW_COUNT: Final = "review_count"

WORDS: Final = "words"  # the distinct words of a text, hashed
RESIDUAL: Final = "residual"  # stars less the bias model's prediction
