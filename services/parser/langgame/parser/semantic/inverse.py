"""The inverse of a sum of outer products, which is kept up to date as vectors come."""

import numpy as np

from langgame.numeric.compiled import Floats, compiled


class RunningInverse:
    """`matrix` is the inverse of penalty · I + Σ x xᵀ, by the formula of Sherman and Morrison.

    >>> inverse = RunningInverse(2, penalty=1.0)
    >>> inverse.add(np.array([1.0, 0.0])).tolist(), inverse.matrix.round(9).tolist()
    ([0.5, 0.0], [[0.5, 0.0], [0.0, 1.0]])
    """

    def __init__(self, width: int, penalty: float) -> None:
        self.matrix = np.eye(width) / penalty

    def add(self, x: Floats) -> Floats:
        """Add x to the sum, and return the new matrix times x."""
        spread = self.matrix @ x
        damping = 1.0 + float(x @ spread)
        root = spread / np.sqrt(damping)  # the same on both sides, so the matrix stays exactly symmetric
        add_outer(self.matrix, -root, root)
        return spread / damping


@compiled
def add_outer(matrix: Floats, left: Floats, right: Floats) -> None:
    for row in range(len(left)):
        factor = left[row]
        for column in range(len(right)):
            matrix[row, column] += factor * right[column]
