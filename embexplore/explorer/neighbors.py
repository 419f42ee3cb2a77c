"""The Neighbours view's routes."""

from flask import Flask, Response, request

from embexplore.display.result import Record
from embexplore.explorer.answers import answer_record, file_bytes, neighborhood_bytes, original_record
from embexplore.explorer.choices import sizes_record
from embexplore.explorer.core import EXTENSION, Explorer
from embexplore.explorer.session import NotFittedError


def add_routes(app: Flask, explorer: Explorer) -> None:
    session = explorer.session

    @app.get("/api/compare")
    def comparison() -> Record:
        settings = explorer.settings()
        with explorer.working() as watcher:
            try:
                record = answer_record(session.space, session.second(settings), settings.query, settings.k)
            except NotFittedError:
                record = original_record(session.space, settings.query, settings.k)
        return record | {
            "fit": explorer.fits.describe(settings),
            "sizes": sizes_record(settings),
            "command": explorer.commands.compare(settings),
            "notices": list(dict.fromkeys([*record["notices"], *watcher.notices])),
        }

    @app.get(f"/api/compare.{EXTENSION}")
    def comparison_file(extension: str) -> Response:
        settings, picture = explorer.settings("picture"), request.args.get("picture")

        def content() -> bytes:
            found = session.compare(settings)
            if picture == "neighborhood" and extension not in ("csv", "json"):
                return neighborhood_bytes(found, extension)
            return file_bytes(found, extension)

        return explorer.download(f"compare.{extension}", content)
