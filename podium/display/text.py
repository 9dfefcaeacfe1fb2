"""Users' text stays text."""

# Spaces and joiners that ordinary names use, although Python calls them unprintable.
HARMLESS = "\u00a0\u202f\u3000\u200c\u200d"


def printable(text: object) -> str:
    """One line, with line breaks and whatever else could steer a terminal spelt as escapes."""
    if (line := str(text)).isprintable():
        return line
    return "".join(s if s.isprintable() or s in HARMLESS else ascii(s)[1:-1] for s in line)
