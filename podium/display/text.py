"""Users' text stays text."""

# Spaces and joiners that ordinary names use, although Python calls them unprintable.
HARMLESS = "\u00a0\u202f\u3000\u200c\u200d"


def printable(text: object) -> str:
    """One line, with line breaks and whatever else could steer a terminal spelt as escapes."""
    return "".join(
        sign if sign.isprintable() or sign in HARMLESS else ascii(sign)[1:-1] for sign in str(text)
    )
