"""Puts the explorer's markup, styles and modules into one HTML document, with the data that they draw."""

import json
import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from embexplore.display.result import Record
from embexplore.explorer.views import VIEWS

_STATIC = Path(__file__).parents[1] / "static"
_FIRST_MODULE = "shared.js"
_RELATIVE_IMPORT = re.compile(r'from "\./([\w-]+\.js)"')


def document(data: Record, **texts: Any) -> str:
    """`data` is for shared.js, and `texts` are for shared.html."""
    modules = _modules()
    import_map = json.dumps({"imports": modules})
    (view,) = (view for view in VIEWS if view.name == "neighbors")
    styles = ["page.css", "controls.css", *view.styles, "shared.css"]
    environment = Environment(loader=FileSystemLoader(_STATIC), autoescape=True, undefined=StrictUndefined)
    # Its tojson escapes <, > and &, so no word can end the element that holds the data.
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("shared.html").render(
        data=data,
        import_map=Markup(import_map),
        import_map_hash=b64encode(sha256(import_map.encode()).digest()).decode(),
        start=_data_url(f'import "{_FIRST_MODULE}";', "text/javascript"),
        styles=Markup("".join(map(_read, styles))),
        icon=_data_url(_read("icon.svg"), "image/svg+xml"),
        **texts,
    )


def _modules() -> dict[str, str]:
    """The first module and all that it imports, as data URLs by name.

    A data URL has no folder, so "./dom.js" becomes "dom.js", which the import map then finds.
    """
    modules: dict[str, str] = {}
    waiting = [_FIRST_MODULE]
    while waiting:
        name = waiting.pop()
        if name not in modules:
            source = _read(name)
            modules[name] = _data_url(_RELATIVE_IMPORT.sub(r'from "\1"', source), "text/javascript")
            waiting += _RELATIVE_IMPORT.findall(source)
    return modules


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _data_url(text: str, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(text.encode()).decode()}"
