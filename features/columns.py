"""Names of the columns that pass between readers, builders and predictors."""

from typing import Final

# Ids as the files spell them.
USER_ID: Final = "user_id"
ITEM_ID: Final = "item_id"
ID_PAIR: Final = (USER_ID, ITEM_ID)

# Integer codes: row numbers of the user and item tables.
USER: Final = "user"
ITEM: Final = "item"
PAIR: Final = (USER, ITEM)

ID_OF: Final = {USER: USER_ID, ITEM: ITEM_ID}
OTHER_SIDE: Final = {USER: ITEM, ITEM: USER}

RATING: Final = "rating"
PREDICTION: Final = "prediction"
TEXT: Final = "text"
TIME: Final = "time"  # a datetime in UTC, as exact as the file has it
DAY: Final = "day"  # whole days since 1970

HAS_PROFILE: Final = "has_profile"  # whether a side table has a row for this user or item
WORDS: Final = "words"  # the distinct words of a text, hashed
RESIDUAL: Final = "residual"  # the rating less the bias model's prediction
