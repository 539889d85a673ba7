"""The pages. Every address gets the same shell, whose script draws the view from the JSON API.

Views change without a reload, so that an upload of thousands of photos goes on while the user browses.
"""

from pathlib import Path

from flask import Blueprint, render_template

pages = Blueprint("pages", __name__)
STATIC = Path(__file__).with_name("static")
ADDRESSES = (
    "/",
    "/add",
    "/ask",
    "/facades/<id:item>",
    "/photos",
    "/photos/<id:item>",
    "/sessions",
    "/sessions/<id:item>",
    "/sessions/<id:item>/<any(matches, check, labels):part>",
    "/types",
    "/types/<id:item>",
)
MODULES = sorted(path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.js"))


def shell(**_: object) -> str:
    return render_template("page.html", modules=MODULES)


for address in ADDRESSES:
    pages.add_url_rule(address, view_func=shell)
