"""The pages. Every address gets the same shell, whose script draws the view from the JSON API.

Views change without a reload, so that an upload of thousands of photos goes on while the user browses.
"""

import posixpath
import re
from functools import cache, partial
from pathlib import Path

from flask import Blueprint, render_template

pages = Blueprint("pages", __name__)
STATIC = Path(__file__).with_name("static")
MODULES = {  # the script of each address, as in js/main.js
    "/": "views/galleries.js",
    "/add": "views/add.js",
    "/ask": "views/ask.js",
    "/facades/<id:item>": "workbench/view.js",
    "/photos": "views/galleries.js",
    "/photos/<id:item>": "workbench/view.js",
    "/sessions": "views/sessions.js",
    "/sessions/<id:item>": "search/round.js",
    "/sessions/<id:item>/check": "search/check.js",
    "/sessions/<id:item>/labels": "search/lists.js",
    "/sessions/<id:item>/matches": "search/lists.js",
    "/types": "views/types.js",
    "/types/<id:item>": "views/types.js",
}


@cache
def _with_imports(module: str) -> frozenset[str]:
    """Named in the page, they are all fetched at once and not level by level."""
    imported = re.findall(r'^import .* from "(.+)";', (STATIC / module).read_text(encoding="utf-8"), re.MULTILINE)
    paths = (posixpath.normpath(posixpath.join(posixpath.dirname(module), name)) for name in imported)
    return frozenset([module]).union(*map(_with_imports, paths))


def _shell(module: str, **_: int) -> str:
    return render_template("page.html", modules=sorted(_with_imports("js/main.js") | _with_imports(f"js/{module}")))


for number, (address, module) in enumerate(MODULES.items()):
    pages.add_url_rule(address, f"page{number}", partial(_shell, module))
