"""Serves the explorer on the loopback address."""

import errno
import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask
from waitress import create_server, wasyncore

from embexplore._support.checks import whole_number
from embexplore.errors import OptionError

HOST = "127.0.0.1"
USUAL_PORT = 8377
_PORTS_TRIED = 10
_THREADS = 8
_LARGEST_REQUEST = 65_536
_SECONDS_TO_FINISH = 0.5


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
        problem = (
            "is in use"
            if error.errno == errno.EADDRINUSE
            else f"is refused ({os.strerror(error.errno or 0)})"
        )
        raise OptionError(f"{port} {problem}: give another, or leave it out.", option="port") from None


@contextmanager
def serving(app: Flask, listener: socket.socket) -> Iterator[str]:
    """Answer on `listener` from other threads, which leaves this one free for Ctrl-C. Gives the address."""
    # Waitress would warn of each request that waits its turn, and of each that is cut short by the end.
    logging.getLogger("waitress").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    server = create_server(
        app,
        channels,
        sockets=[listener],
        threads=_THREADS,
        max_request_header_size=_LARGEST_REQUEST,
        max_request_body_size=_LARGEST_REQUEST,
    )
    loop = threading.Thread(target=server.run, name="embexplore-server", daemon=True)
    loop.start()
    try:
        yield f"http://{HOST}:{listener.getsockname()[1]}/"
    finally:
        server.task_dispatcher.shutdown(timeout=_SECONDS_TO_FINISH)
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        loop.join(_SECONDS_TO_FINISH)
