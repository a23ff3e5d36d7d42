"""Templates, and the escaping that keeps users' text as text."""

import html
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from conformance.errors import counted

TEMPLATES = Path(__file__).parent / "templates"


def markdown(text: object) -> str:
    line = " ".join(str(text).split())
    return html.escape(re.sub(r"([\\`*_\[\]|~$@!])", r"\\\1", line), quote=False)


def with_code_spans(text: str | None) -> Markup:
    """As HTML, in which what stands between backticks is code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(text or "")))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "md": markdown,
        "fenced": fenced,
        "with_code": with_code_spans,
        "count": "{:,}".format,
        "counted": counted,
    }
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)
