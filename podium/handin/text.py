"""A user's text stays text in Markdown, in a comment, and in a script made from either."""

import re


def one_line(text: object) -> str:
    """With line breaks and everything else that does not print spelt as escapes."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in str(text))


def verbatim(text: object) -> str:
    """A code span. Escapes would not do: Jupyter looks for `$x$` again in the rendered page."""
    line = one_line(text)
    longest = max(map(len, re.findall("`+", line)), default=0)
    return f"{'`' * (longest + 1)} {line} {'`' * (longest + 1)}" if longest else f"`{line}`"
