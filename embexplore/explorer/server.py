"""Serves the explorer on the loopback address."""

import errno
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Flask
from werkzeug.serving import WSGIRequestHandler, make_server

from embexplore._support.checks import whole_number
from embexplore.errors import OptionError

HOST = "127.0.0.1"
USUAL_PORT = 8377
_PORTS_TRIED = 10
_SECONDS_BETWEEN_CHECKS = 0.05  # For whether the server has been told to stop.


def listen(port: int | None) -> socket.socket:
    """A socket on `port`, where 0 means any. Without one, the usual port if it is free, for bookmarks' sake."""
    if port is None:
        for usual in range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED):
            try:
                return listen(usual)
            except OptionError:
                continue
    try:
        return socket.create_server((HOST, whole_number("port", port or 0, 0, 65_535)))
    except OSError as error:
        is_taken = error.errno == errno.EADDRINUSE
        problem = "is in use" if is_taken else f"is refused ({os.strerror(error.errno or 0)})"
        raise OptionError(f"{port} {problem}: give another, or leave it out.", option="port") from None


class _QuietHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True  # Or a short answer waits for its headers to be acknowledged.

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """A drag of the slider would fill the terminal."""


@contextmanager
def serving(app: Flask, listener: socket.socket) -> Iterator[str]:
    """Answer on `listener` from other threads, which leaves this one free for Ctrl-C. Gives the address."""
    port = listener.getsockname()[1]
    with listener:  # The server works on a copy of it.
        server = make_server(
            HOST, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno()
        )
    loop = threading.Thread(
        target=server.serve_forever, args=[_SECONDS_BETWEEN_CHECKS], name="embexplore-server", daemon=True
    )
    loop.start()
    try:
        yield f"http://{HOST}:{port}/"
    finally:
        server.shutdown()
        loop.join()
