"""Requests to the hub, and one true line for each way in which they fail.

The session, token and settings are huggingface_hub's. Its downloader is not used: that waits out a busy
server for minutes, and discards a cut download. Files on Xet storage come by plain HTTP too.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import huggingface_hub
from huggingface_hub import constants, errors
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from embexplore._support.text import counted, quote, visible
from embexplore.errors import FileError
from embexplore.loading.sources.download import Pieces, range_header, with_offsets
from embexplore.loading.sources.hub.address import Address

_MOST_REDIRECTS = 5


class Listing(NamedTuple):
    commit: str
    names: list[str]


class FileVersion(NamedTuple):
    commit: str
    etag: str  # for a large file, its SHA-256
    size: int | None


def list_files(address: Address) -> Listing:
    with _explained(address):
        info: Any = huggingface_hub.HfApi().repo_info(
            address.repository,
            repo_type=address.kind,
            revision=address.revision,
            timeout=constants.HF_HUB_ETAG_TIMEOUT,
        )
        if info.siblings is None:
            raise errors.FileMetadataError
        return Listing(_plain(info.sha), [file.rfilename for file in info.siblings])


def find_file(address: Address, name: str) -> FileVersion | None:
    """The current version of a file, or None if the repository has no such file."""
    with _explained(address):
        session = huggingface_hub.get_session()
        response = session.head(
            _url(address, name),
            headers=_headers(),
            timeout=constants.HF_HUB_ETAG_TIMEOUT,
            follow_redirects=False,
        )
        # A renamed repository is followed. The redirect to a file's storage already describes the file.
        for _ in range(_MOST_REDIRECTS):
            if response.next_request is None or _etag(response.headers):
                break
            response = session.send(response.next_request, follow_redirects=False)
        headers = response.headers
        is_not_found = response.status_code == HTTPStatus.NOT_FOUND
        if is_not_found and headers.get("X-Error-Code") in (None, "EntryNotFound"):
            return None
        hf_raise_for_status(response)
        size = headers.get("X-Linked-Size" if response.is_redirect else "Content-Length")
        commit = headers.get("X-Repo-Commit")
        return FileVersion(_plain(commit), _plain(_etag(headers)), int(size) if size else None)


def file_pieces(address: Address, name: str, start: int) -> Pieces:
    with (
        _explained(address),
        huggingface_hub.get_session().stream(
            "GET",
            _url(address, name),
            headers=_headers() | range_header(start),
            timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
            follow_redirects=True,
        ) as response,
    ):
        if start and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            yield from file_pieces(address, name, 0)
            return
        hf_raise_for_status(response)
        yield from with_offsets(response.iter_bytes(), response.status_code, start)


def _url(address: Address, name: str) -> str:
    return huggingface_hub.hf_hub_url(
        address.repository, name, repo_type=address.kind, revision=address.revision
    )


def _headers() -> dict[str, str]:
    """Sizes and ranges count a file's own bytes only if it is not compressed on the way."""
    return build_hf_headers() | {"Accept-Encoding": "identity"}


def _etag(headers: Any) -> str:
    """Empty unless the answer is about a file of a repository."""
    if "X-Repo-Commit" not in headers:
        return ""
    etag: str = headers.get("X-Linked-Etag") or headers.get("ETag") or ""
    return etag.removeprefix("W/").strip('"')


def _plain(identifier: str | None) -> str:
    """A commit or an ETag from the server, which will name a file in the cache."""
    if identifier is None or not re.fullmatch(r"[\w-][\w.+=-]*", identifier):
        raise errors.FileMetadataError
    return identifier


@contextmanager
def _explained(address: Address) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except Exception as error:  # The session raises the errors of whichever HTTP library it is built on.
        raise FileError(_explanation(error, address)) from error


def _explanation(error: Exception, address: Address) -> str:
    name, host = address.repository_name, _host()
    if isinstance(error, errors.HfHubHTTPError):
        return _refusal(error, address)
    if isinstance(error, errors.OfflineModeIsEnabled):
        return f"Offline mode is on, so {name} cannot be downloaded. Unset HF_HUB_OFFLINE."
    if isinstance(error, errors.HFValidationError):
        return f"{name} is not a repository's name. Write hf:owner/name."
    if isinstance(error, errors.FileMetadataError):
        return f"{host} does not answer as a Hugging Face hub does. Check HF_ENDPOINT and any proxy."
    reason = visible(str(error).strip().partition("\n")[0][:120]) or type(error).__name__
    return f"Cannot reach {host} for {name} ({reason}). Check the connection."


def _refusal(error: errors.HfHubHTTPError, address: Address) -> str:
    name, host, status = address.repository_name, _host(), error.response.status_code
    if isinstance(error, errors.GatedRepoError):
        page = f"{constants.ENDPOINT}/{name.partition(':')[2]}"
        return f"{name} is gated. Ask for access at {visible(page)}, then run 'hf auth login'."
    if isinstance(error, errors.RevisionNotFoundError):
        return f"{name} has no revision {quote(address.revision)}. Name a branch, a tag or a commit after @."
    if isinstance(error, errors.RepositoryNotFoundError):
        advice = f"{name} was not found, or is private. Check the name, or run 'hf auth login'."
        if address.kind == "model":
            advice += f" If it is a data set, write hf:datasets/{address.repository}."
        return advice
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return (
            f"{host} has had too many requests from here (429). Try again {_when(error.response.headers)}, "
            "or run 'hf auth login' for a higher limit."
        )
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return f"{host} is down or busy ({status}). Try again {_when(error.response.headers)}."
    if status == HTTPStatus.UNAUTHORIZED:
        return f"{host} wants a valid token for {name} (401). Run 'hf auth login', or correct HF_TOKEN."
    answer = str(status)
    if error.server_message:
        answer += f": {visible(error.server_message[:200]).rstrip('.')}"
    if status == HTTPStatus.FORBIDDEN:
        return f"{host} refused access to {name} ({answer}). Check what your token and any proxy allow."
    return f"{host} did not give {address.name} ({answer}). Check the name, any revision, and HF_ENDPOINT."


def _when(headers: Any) -> str:
    """The hub says how long to wait as ``RateLimit: "api";r=0;t=55``, and other servers as Retry-After."""
    limit = re.search(r"\br=0\s*;\s*t=(\d{1,6})\b", headers.get("RateLimit", ""))
    wait = limit or re.fullmatch(r"(\d{1,6})", headers.get("Retry-After", ""))
    return f"in {counted(int(wait[1]), 'second')}" if wait else "in a few minutes"


def _host() -> str:
    return visible(urlsplit(constants.ENDPOINT).hostname or constants.ENDPOINT)
