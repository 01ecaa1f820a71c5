"""Under l1, the columns that are being solved for: those in use, and the steepest of the others."""

from typing import NamedTuple

import numpy as np

from logitbench.kernels import Array, Indices
from logitbench.methods.working_set import steepest
from logitbench.problem import Objective

NEW_COLUMNS = 60  # that may enter at first, or as many as are in use
SPARSE_ROWS_A_COLUMN = 24  # the steepest columns of sparse data are the fullest, so more cost little more
NEARLY = 0.85  # of the l1 strength: a zero with such a slope may soon move
# Along a path the slopes are forecasts, and a column that is missed costs a pass over all of them.
PATH_NEARLY, PATH_SHARE = 0.65, 0.03
# If no more columns want to enter than this share of those in use, plus this number, the set may be the last.
FEW_SHARE, FEW = 0.1, 2


class Growth(NamedTuple):
    columns: Indices
    entries: int  # of w, that are in use or may soon be
    is_early: bool  # whether it is sure to grow again


class WorkingColumns:
    def __init__(self, objective: Objective, is_path: bool) -> None:
        self._is_in = np.zeros(objective.n_features, bool)
        self._most, self._rows = NEW_COLUMNS, objective.n_samples
        self._nearly = PATH_NEARLY if is_path else NEARLY
        if is_path and not objective.is_sparse:
            self._most = max(NEW_COLUMNS, int(PATH_SHARE * objective.n_features))
        if objective.is_sparse:
            self._most = max(NEW_COLUMNS, objective.n_samples // SPARSE_ROWS_A_COLUMN)

    def grown(self, slopes: Array, is_used: Indices) -> Growth | None:
        """A new set, unless the present one holds every entry that is in use or has a slope above 1.

        Slopes are in units of the l1 strength. Both arguments have a row for each output.
        """
        by_column: Array = slopes[0] if len(slopes) == 1 else slopes.max(axis=0)
        in_use: Indices = is_used[0] if len(slopes) == 1 else np.logical_or.reduce(is_used)
        is_needed = (by_column > 1) | in_use
        if np.count_nonzero(self._is_in) and not np.count_nonzero(is_needed & ~self._is_in):
            return None
        used = int(np.count_nonzero(in_use))
        wanting, most = int(np.count_nonzero(is_needed)) - used, max(self._most, used)
        columns = steepest(by_column, in_use, self._nearly, most)
        columns = columns if len(columns) else np.array([by_column.argmax()])
        self._most = min(2 * most, max(self._rows, most)) if wanting > most else most
        self._is_in.fill(False)
        self._is_in[columns] = True
        entries = np.count_nonzero(is_used[:, columns] | (slopes[:, columns] > NEARLY))
        return Growth(columns, int(entries) + len(slopes), wanting > FEW_SHARE * used + FEW)
