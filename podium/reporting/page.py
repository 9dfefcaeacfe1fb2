"""Sections as one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from podium.display.text import printable
from podium.reporting.content import Chart, Section
from podium.reporting.drawing import to_svg


def render(title: str, subtitle: str, sections: Sequence[Section]) -> bytes:
    templates = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["address"] = _address
    templates.tests["kind"] = lambda block, name: name in (c.__name__ for c in type(block).mro())
    page = templates.get_template("page.html")
    html = page.render(title=title, subtitle=subtitle, sections=sections)
    return html.encode(errors="backslashreplace")  # A folder's name need not be valid Unicode.


def _address(chart: Chart) -> str:
    return f"data:image/svg+xml;base64,{b64encode(to_svg(chart)).decode()}"
