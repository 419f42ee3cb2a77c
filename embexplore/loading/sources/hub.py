"""``hf:owner/name``: a Hugging Face repository, as a folder whose files are fetched when asked for."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import tqdm

from embexplore._support.text import byte_size, visible
from embexplore.errors import FileError
from embexplore.feedback import progress
from embexplore.loading.formats.safetensors import MAIN_FILES
from embexplore.loading.sources.request import HUB_PREFIX
from embexplore.loading.sources.source import Reading, Source


def open_repository(reading: Reading, location: str) -> Source:
    """The main file of ``hf:owner/name[@revision]``, or the one named in ``hf:owner/name/file``."""
    parts = location.removeprefix(HUB_PREFIX).split("/")
    repository, _, revision = "/".join(parts[:2]).partition("@")
    folder = _Repository(reading, repository, revision or None)
    file = "/".join(parts[2:])
    source = next(filter(None, map(folder.open, [file] if file else MAIN_FILES)), None)
    if source is None and folder.unreachable:
        raise FileError(f"Cannot reach huggingface.co for {visible(location)}. Check the connection.")
    if source is None:
        raise FileError(
            f"{visible(HUB_PREFIX + repository)} has no {visible(file) or 'safetensors weights'}. "
            f"Name a vector file in it, as in {visible(HUB_PREFIX + repository)}/vectors.txt."
        )
    return source


class _Repository:
    def __init__(self, reading: Reading, repository: str, revision: str | None) -> None:
        self.unreachable = False
        self._reading = reading
        self._repository = repository
        self._revision = revision

    def open(self, name: str) -> Source | None:
        path = self._fetch(name)
        if path is None:
            return None
        # The hub's own cache notes here which commit is current, so an update by any program is seen.
        snapshot = path.parents[name.count("/")]
        self._reading.watch(snapshot.parent.parent / "refs" / (self._revision or "main"))
        source = self._reading.open(path, self, name)
        source.name = visible(f"{HUB_PREFIX}{self._repository}/{name}")
        return source

    def _fetch(self, name: str) -> Path | None:
        shown = visible(HUB_PREFIX + self._repository)
        try:
            with ExitStack() as bars:
                return Path(
                    huggingface_hub.hf_hub_download(
                        self._repository, name, revision=self._revision, tqdm_class=_bar_class(name, bars)
                    )
                )
        except errors.LocalEntryNotFoundError:  # Offline, a file that was never fetched may not exist.
            self.unreachable = True
            return None
        except errors.EntryNotFoundError:
            return None
        except errors.HFValidationError as error:
            raise FileError(f"{shown} is not a repository's name. Write hf:owner/name.") from error
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
            raise FileError(
                f"{shown} was not found, or is private or gated. Check the name, or run 'hf auth login'."
            ) from error
        except Exception as error:  # The client passes on the errors of whichever HTTP library it uses.
            reason = visible(str(error).strip().partition("\n")[0][:160])
            raise FileError(f"Cannot fetch {visible(name)} from {shown} ({reason}). Try again.") from error


def _bar_class(name: str, bars: ExitStack) -> Any:
    """A tqdm that draws nothing, and passes its progress to our listener."""

    class Bar(tqdm):
        def __init__(
            self, *_arguments: Any, total: int | None = None, initial: int = 0, **_rest: Any
        ) -> None:
            super().__init__(total=total, initial=initial, disable=True)  # type: ignore[no-untyped-call]
            label = f"Downloading {visible(name)}" + (f" ({byte_size(total)})" if total else "")
            self._advance = bars.enter_context(progress(label, total))
            self._advance(initial)

        def update(self, n: float | None = 1) -> None:
            self._advance(int(n or 0))

    return Bar
