"""An explorer of its own for a benchmark."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple


class Server(NamedTuple):
    pid: int
    port: int


@contextmanager
def server(model: str | None, environment: Mapping[str, str] = os.environ) -> Iterator[Server]:
    """It has an empty cache, so that no width has been seen before."""
    command = [sys.executable, "-m", "embexplore", "serve", "--port", "0", "--no-open"]
    if model:
        command += ["-m", model]
    with tempfile.TemporaryDirectory() as cache:
        environment = {**environment, "EMBEXPLORE_CACHE": cache}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
            try:
                port = re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline() if process.stdout else "")
                if port is None:
                    raise SystemExit("The explorer did not start.")
                yield Server(process.pid, int(port[1]))
            finally:
                process.terminate()
