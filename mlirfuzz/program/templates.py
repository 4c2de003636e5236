"""The Jinja environment for the `templates/` folder."""

import shlex

import jinja2

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("mlirfuzz.templates", "."),
    autoescape=jinja2.select_autoescape(["html.j2"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
TEMPLATES.filters["commas"] = lambda items: ", ".join(map(str, items))
TEMPLATES.filters["shell"] = lambda word: shlex.quote(str(word))
