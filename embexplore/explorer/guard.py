"""Keeps other sites out. A page anywhere on the web can make its visitor's browser call 127.0.0.1."""

import re
from collections.abc import Callable

from flask import Flask, Response, abort, request

# Any port, so that a tunnel works. A site that points its own name at 127.0.0.1 still sends that name.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # The next server on this port may hold another model.
}


def protect(app: Flask, *, linked_page: Callable[[], Response]) -> None:
    """`linked_page` stands in for the page when another site links to it."""
    app.before_request(lambda: _refuse_strangers(linked_page))
    app.after_request(_add_headers)


def _refuse_strangers(linked_page: Callable[[], Response]) -> tuple[Response, int] | None:
    host = request.headers.get("Host", "")
    if not _OWN_HOST.fullmatch(host):
        abort(403, "The explorer answers only as 127.0.0.1 or localhost: open the address that it printed.")
    own = f"http://{host}"
    site = request.headers.get("Sec-Fetch-Site", "none")
    if site in ("same-origin", "none") and request.headers.get("Origin", own) == own:
        return None
    if request.path != "/":
        abort(403, "The explorer answers only its own page: open the address that it printed.")
    # A link from a slide or a notebook is fair, but nothing runs until the user says so.
    return linked_page(), 403


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
