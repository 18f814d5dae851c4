"""Sparse counts that grow with the pairs that a game has seen, however many concepts its world has."""

from collections.abc import Mapping

import numpy as np

from langgame.learning.weights import SparseCounts
from langgame.numeric.arrays import grown
from langgame.numeric.compiled import Floats, Ints, compiled
from langgame.worlds.world import Immutable

ENTRY_BYTES = 130  # of memory for a short text in a dict, with its number

Table = tuple[Ints, Ints, Floats, Ints, int]
"""Counts for compiled code: the heads, links and values, each column's place, and the number of places."""

# A cell's two links.
_COLUMN = 0
_NEXT = 1


class _SharedPlaces(Immutable):
    """Keeps a snapshot from copying the places, which belong to the set of actions."""

    def __init__(self, places: Mapping[str, int]) -> None:
        self.places = places

    def __reduce__(self) -> tuple[object, ...]:
        """A stored snapshot does without them, since each turn begins with `use_places`."""
        return _SharedPlaces, ({},)


class Counts:
    """Rows are numbers and columns are names. Each row is a linked list of cells, which cell 0 ends.

    Callers know a column by its place among the names of the present set of actions, which can change.
    """

    def __init__(self) -> None:
        self.values: Floats = np.zeros(256)  # by cell
        self._links = np.zeros((256, 2), np.int32)  # by cell
        self._heads = np.zeros(64, np.int32)  # by row: its first cell
        self._size = 1  # the cells in use
        self._columns: dict[str, int] = {}
        self._shared = _SharedPlaces({})
        self._place_of = np.zeros(8, np.int32)  # by column; -1 if its name is gone
        self._weigh()

    @classmethod
    def of(cls, sparse: SparseCounts) -> "Counts":
        cells = np.arange(1, len(sparse.values) + 1, dtype=np.int32)
        continues_row = np.diff(sparse.rows, prepend=-1) == 0
        counts = cls()
        counts.values = np.append(0.0, sparse.values)
        counts._size = len(cells) + 1
        counts._links = np.zeros((counts._size, 2), np.int32)
        counts._links[1:, _COLUMN] = sparse.columns
        counts._links[1:, _NEXT] = (cells - 1) * continues_row
        counts._heads = np.zeros(sparse.rows.max(initial=0) + 1, np.int32)
        np.maximum.at(counts._heads, sparse.rows, cells)
        counts._columns = {name: column for column, name in enumerate(sparse.names)}
        counts._weigh()
        return counts

    def use_places(self, places: Mapping[str, int]) -> None:
        """From now on, give each name's counts at its place in `places`."""
        if places is not self._shared.places:
            self._shared = _SharedPlaces(places)
            self._place_of = np.array([places.get(name, -1) for name in self._columns], np.int32)

    def table(self) -> Table:
        return self._heads, self._links, self.values, self._place_of, len(self._shared.places)

    def total(self, rows: Ints) -> Floats:
        """The sum of some rows, by place."""
        return read(self.table(), rows, 1)[:, 0]

    def cells(self, rows: Ints, names: list[str]) -> Ints:
        """Where each count is in `values`, as names × rows. Missing cells are made."""
        for name in names:
            if name not in self._columns:
                self._add_column(name)
        room = self._size + len(rows) * len(names)
        row_count = max(rows.tolist()) + 1
        if room > len(self.values) or row_count > len(self._heads):
            self.values = grown(self.values, room)
            self._links = grown(self._links, room)
            self._heads = grown(self._heads, row_count)
            self._weigh()
        columns = np.array([self._columns[name] for name in names], np.int32)
        cells, self._size = _cells(self._heads, self._links, self._size, len(self._columns), rows, columns)
        return cells

    def sparse(self) -> SparseCounts:
        """A copy of all the counts, in the form that weights keep."""
        following = self._links[:, _NEXT].tolist()
        rows = []
        cells = []
        for row, cell in enumerate(self._heads.tolist()):
            while cell:
                rows.append(row)
                cells.append(cell)
                cell = following[cell]
        columns = self._links[cells, _COLUMN]
        return SparseCounts(tuple(self._columns), np.array(rows, np.int32), columns, self.values[cells])

    def _add_column(self, name: str) -> None:
        column = len(self._columns)
        self._columns[name] = column
        self._place_of = grown(self._place_of, column + 1)
        self._place_of[column] = self._shared.places.get(name, -1)
        self._weigh()

    def _weigh(self) -> None:
        arrays = self.values.nbytes + self._links.nbytes + self._heads.nbytes
        self.nbytes = arrays + ENTRY_BYTES * len(self._columns)


@compiled
def read(table: Table, rows: Ints, width: int) -> Floats:
    """The counts of some rows, as places × rows. With a `width` of 1 they are summed instead."""
    heads, links, values, place_of, places = table
    dense = np.zeros((places, width))
    for at in range(len(rows)):
        cell = heads[rows[at]] if rows[at] < len(heads) else 0
        while cell:
            place = place_of[links[cell, _COLUMN]]
            if place >= 0:
                dense[place, at if width > 1 else 0] += values[cell]
            cell = links[cell, _NEXT]
    return dense


@compiled
def _cells(heads: Ints, links: Ints, size: int, width: int, rows: Ints, columns: Ints) -> tuple[Ints, int]:
    """The cells of columns × rows, and how many cells are in use afterwards."""
    cells = np.empty((len(columns), len(rows)), np.int32)
    cell_of = np.empty(width, np.int32)  # by column, within one row
    for at in range(len(rows)):
        row = rows[at]
        for column in columns:
            cell_of[column] = 0
        cell = heads[row]
        while cell:
            cell_of[links[cell, _COLUMN]] = cell
            cell = links[cell, _NEXT]
        for place in range(len(columns)):
            column = columns[place]
            if not cell_of[column]:
                links[size, _COLUMN] = column
                links[size, _NEXT] = heads[row]
                heads[row] = size
                cell_of[column] = size
                size += 1
            cells[place, at] = cell_of[column]
    return cells, size
