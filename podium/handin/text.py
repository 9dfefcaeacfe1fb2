"""A user's text stays text in Markdown, in a comment, and in a script made from either."""

import re

from podium.display.text import printable


def verbatim(text: object) -> str:
    """A code span. Escapes would not do: Jupyter looks for `$x$` again in the rendered page."""
    line = printable(text)
    longest = max(map(len, re.findall("`+", line)), default=0)
    return f"{'`' * (longest + 1)} {line} {'`' * (longest + 1)}" if longest else f"`{line}`"


def commented(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.splitlines())
