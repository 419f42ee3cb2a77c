"""The parts of ``hf:[datasets/]owner/name[@revision][/path]``."""

import re
from pathlib import PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote

from embexplore._support.text import visible
from embexplore.errors import FileError
from embexplore.loading.sources.request import HUB_PREFIX

_FORM = re.compile(
    r"""(?://)?
    (?:(?P<kind>model|dataset|space)s/)?
    (?P<repository>\w[\w.-]*(?:/\w[\w.-]*)?+)  # With ?+, a name is never taken for the start of a path.
    (?:@(?P<revision>refs/[^/]+/[^/]+|[^/]+))?
    (?:/(?P<path>.+))?""",
    re.VERBOSE | re.ASCII,
)


class Address(NamedTuple):
    kind: str  # "model", "dataset" or "space"
    repository: str
    revision: str
    path: str

    @property
    def repository_name(self) -> str:
        """As the user would write it, without the revision and the path."""
        kind = "" if self.kind == "model" else f"{self.kind}s/"
        return HUB_PREFIX + kind + self.repository

    @property
    def name(self) -> str:
        """As the user would write it, without the path."""
        if self.revision == "main":
            return self.repository_name
        is_reference = self.revision.startswith("refs/")
        revision = self.revision if is_reference else self.revision.replace("/", "%2F")
        return visible(f"{self.repository_name}@{revision}")


def parse(location: str) -> Address:
    if match := _FORM.fullmatch(location.removeprefix(HUB_PREFIX).rstrip("/")):
        revision, path = unquote(match["revision"] or "main"), match["path"] or ""
        if stays_inside(revision) and stays_inside(path):
            return Address(match["kind"] or "model", match["repository"], revision, path)
    raise FileError(
        f"{visible(location)} is not a repository's name. Write hf:owner/name, hf:owner/name@revision/file "
        "or hf:datasets/owner/name."
    )


def stays_inside(name: str) -> bool:
    """Whether this, joined to a folder on any system, is a path in that folder."""
    path = PureWindowsPath(name)
    return not path.anchor and ".." not in path.parts and name.isprintable()
