"""What a page is made of. All strings are plain text, whoever wrote them."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure

from langgame.experiments.resampling import Estimate
from langgame.files.columns import aligned

Cell = str | int | float | Estimate | None

_CAPTION_WIDTH = 80  # characters

_SMALLEST_P = 0.001  # a smaller p-value is shown as below this


@dataclass(frozen=True)
class Column:
    title: str
    style: str = ".1f"  # a format for its floats, or "p" for p-values

    def text(self, cell: Cell) -> tuple[str, str]:
        """Return the cell's value as text, and its interval if it has one."""
        if isinstance(cell, Estimate):
            value, low, high = (self.text(number)[0] for number in cell)
            return value, f"[{low}, {high}]" if low else ""
        if not isinstance(cell, float):
            return f"{cell:,}" if isinstance(cell, int) else cell or "", ""
        if self.style == "p":
            return f"< {_SMALLEST_P}" if cell < _SMALLEST_P else f"{cell:.3f}", ""
        return format(cell, self.style.replace(".", "z.")).replace("-", "−"), ""


@dataclass(frozen=True)
class Table:
    name: str  # of its file
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    folded: bool = False  # long, so it is shown only when asked for

    def flat(self) -> Iterator[list[object]]:
        """Yield the header and the rows, with an interval's ends in columns of their own."""
        wide = [any(isinstance(row[at], Estimate) for row in self.rows) for at in range(len(self.columns))]
        yield [
            column.title.replace(" ", "_") + ending
            for column, split in zip(self.columns, wide, strict=True)
            for ending in (("", "_low", "_high") if split else ("",))
        ]
        for row in self.rows:
            yield [
                float(f"{part:.10g}") if isinstance(part, float) else part
                for cell, split in zip(row, wide, strict=True)
                for part in (cell if isinstance(cell, Estimate) else (cell, None, None) if split else (cell,))
            ]

    def lines(self) -> list[str]:
        """Return the caption and then the table as aligned lines, for a terminal."""
        rows = [[column.title for column in self.columns]]
        for row in self.rows:
            texts = [column.text(cell) for column, cell in zip(self.columns, row, strict=True)]
            rows.append([f"{value} {interval}".strip() for value, interval in texts])
        return [*textwrap.wrap(self.caption, _CAPTION_WIDTH), *aligned(rows, left_columns=len(self.columns))]


@dataclass(frozen=True)
class Chart:
    name: str  # of its file
    caption: str
    figure: Figure


Part = str | Table | Chart


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Document:
    title: str
    lead: Sequence[str]
    sections: Sequence[Section]

    def parts(self) -> Iterator[Part]:
        return (part for section in self.sections for part in section.parts)

    def table(self, name: str) -> Table:
        return next(part for part in self.parts() if isinstance(part, Table) and part.name == name)
