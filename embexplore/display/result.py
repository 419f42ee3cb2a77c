"""What every result can do: print itself, and give JSON and flat rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from embexplore.display import terminal
from embexplore.display.blocks import Block

Record = dict[str, Any]


class Result(ABC):
    """Subclasses are ``@dataclass(frozen=True, repr=False)``."""

    @abstractmethod
    def to_dict(self) -> Record:
        """What ``--format json`` prints."""

    @abstractmethod
    def rows(self) -> list[Record]:
        """What ``--format csv`` prints, ready for ``pandas.DataFrame``."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """What ``--format table`` prints."""

    def to_latex(self) -> str:
        """What ``--format latex`` prints."""
        from embexplore.display import latex

        return latex.render(self.blocks())

    def to_markdown(self) -> str:
        """What ``--format markdown`` prints."""
        from embexplore.display import markdown

        return markdown.render(self.blocks())

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows())

    def __repr__(self) -> str:
        return terminal.render(self.blocks())

    def _repr_html_(self) -> str:
        from embexplore.display import markup

        return markup.render(self.blocks())
