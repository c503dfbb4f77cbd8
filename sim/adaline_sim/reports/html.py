"""Filling a template. Every value is escaped, so users' text stays text."""

import base64
import functools
import re
from importlib import metadata

import jinja2

from adaline_hdl.export import markdown

visible = functools.partial(markdown.visible, keep="\xa0")


def filled(template: str, **values: object) -> str:
    version = metadata.version("adaline-hdl")
    return _environment().get_template(template).render(version=version, **values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("adaline_sim.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: visible(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = lambda number: f"{number:,}".replace("-", "−")
    # A browser would break a line after the hyphens of an option.
    environment.filters["split_at_options"] = re.compile(r"(--[a-z][a-z-]{0,15})").split
    environment.filters["svg_address"] = lambda svg: (
        "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    )
    return environment
