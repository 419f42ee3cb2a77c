"""The Map view's routes."""

from flask import Flask, request

from embexplore.display.result import Record
from embexplore.explorer.choices import sizes_record
from embexplore.explorer.core import JOB_VERBS, Explorer
from embexplore.explorer.map.colorings import Colorings
from embexplore.explorer.map.layouts import Layouts
from embexplore.explorer.map.words import word_record


def add_routes(app: Flask, explorer: Explorer) -> None:
    layouts = explorer.add_jobs(Layouts(explorer.session))
    colorings = explorer.add_jobs(Colorings(explorer.session))
    app.route("/api/map/layout", methods=JOB_VERBS, endpoint="layout")(lambda: explorer.control(layouts))
    app.route("/api/map/colors", methods=JOB_VERBS, endpoint="colors")(lambda: explorer.control(colorings))

    @app.get("/api/map/word")
    def word() -> Record:
        settings = explorer.settings("row")
        with explorer.working():
            record = word_record(explorer.session, settings, request.args.get("row"))
        return record | {"fit": explorer.fits.describe(settings), "sizes": sizes_record(settings)}
