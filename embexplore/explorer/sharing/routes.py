"""The footer's download of the page. It is made from the spaces alone, so it holds nothing of this server."""

from flask import Flask, Response

from embexplore.explorer.core import Explorer
from embexplore.explorer.sharing.page import compare_page


def add_routes(app: Flask, explorer: Explorer) -> None:
    session = explorer.session

    @app.get("/api/compare.html")
    def shared_page() -> Response:
        settings = explorer.settings("picture")  # The page has every picture.

        def make() -> bytes:
            return compare_page(
                session.space, session.second(settings), settings.query, settings.k
            ).html.encode()

        return explorer.download("compare.html", make, "text/html")
