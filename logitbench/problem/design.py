"""The design matrix: every product with X, dense or sparse, and the count of the work that it took.

Whatever has a value for each output and row, such as margins and residuals, has the shape (outputs, n).
"""

from __future__ import annotations

from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array, issparse, sparray

from logitbench.kernels import Array, Indices
from logitbench.kernels.simd import REGISTER_BITS, aligned
from logitbench.kernels.threads import add_in_parts, blas_is_held, in_parts
from logitbench.problem import dense, moments, sparse
from logitbench.problem.probe import Probe, look_at

FEW_OUTPUTS = 2  # of a sparse product: a pass for each is then quicker than one pass for all
BLAS_OUTPUTS = 33  # of a dense product: from here on BLAS repays its copying of X
CACHED_VALUES = 100_000  # a dense X this small is in the cache, where BLAS is as quick as our kernels
CONVERTED_VALUES = 500_000  # of X at a time, where BLAS needs it in another precision
_UNSIGNED = {4: np.uint32, 8: np.uint64}
_NO_INTERCEPT = np.empty(0)


class Meter:
    """Multiply-adds so far. A design shares its meter with those cut from it."""

    work = 0.0


def read_only(array: Any) -> Any:
    view = array.view()
    view.setflags(False)  # write
    return view


class Design:
    """X, stored by rows (C order, CSR) or by columns (Fortran order, CSC). Its arrays are never written."""

    is_sparse: bool
    by_rows: bool
    nnz: int

    def __init__(self, matrix: Any, meter: Meter) -> None:
        self.matrix, self.meter = matrix, meter
        self.n, self.p = matrix.shape

    @staticmethod
    def of(X: Any, meter: Meter) -> Design:
        """Copies X only if it is stored in none of the ways above."""
        if type(X) is np.ndarray or not issparse(X):
            X = np.asarray(X)
            usable = X.dtype.char in "df" and X.dtype.isnative and X.flags.forc and X.flags.aligned
            if not usable:
                X = np.array(X, np.float32 if X.dtype == np.float32 else np.float64, order="C")
            return DenseDesign(read_only(X), meter)
        if X.format not in ("csr", "csc"):
            X = X.tocsr()
        if X.dtype != np.float64 or not X.has_canonical_format:
            X = X.astype(np.float64)
            X.sum_duplicates()
        matrix = copy(X) if isinstance(X, sparray) else _empty(X.format == "csr", X.shape)
        return SparseDesign(_holding(matrix, X.data, X.indices, X.indptr), meter)

    @property
    def lines(self) -> tuple[Array, Indices | None, Indices]:
        """The stored rows or columns, as `kernels.lines` takes them."""
        raise NotImplementedError

    @property
    def largest(self) -> Array:
        """Each column's largest |x|. It is not finite if any of the column's values is not."""
        raise NotImplementedError

    @property
    def probe(self) -> Probe:
        """A first look at the columns."""
        raise NotImplementedError

    def _probe_rows(self) -> Indices:
        return np.array([self.n * tenths // 10 for tenths in (1, 3, 5, 7, 9)])

    @property
    def mean_square_length(self) -> float:
        """The mean of the square of the number of values stored in a row."""
        return float(self.p**2)

    def times(self, coef: Array, intercept: Array = _NO_INTERCEPT, out: Array | None = None) -> Array:
        """coef @ X' + intercept, in the precision of `coef`, which has a row for each output."""
        raise NotImplementedError

    def transposed_times(self, residuals: Array) -> Array:
        """residuals @ X, in the precision of `residuals`."""
        raise NotImplementedError

    def columns(self, columns: Indices) -> Design:
        """A copy of the given columns, which are in increasing order, stored by rows."""
        part = self._columns(columns)
        if "largest" in vars(self):
            vars(part)["largest"] = self.largest[columns]
        return part

    def _columns(self, columns: Indices) -> Design:
        raise NotImplementedError

    def block(self, start: int, stop: int) -> Design:
        """A range of the rows."""
        return self if stop - start == self.n else Design.of(self.matrix[start:stop], self.meter)

    def _other_layout(self) -> Any:
        raise NotImplementedError

    @cached_property
    def _transposed_layout(self) -> Design:
        return self.cut(self._other_layout())

    def laid_out(self, by_rows: bool) -> Design:
        """This design stored by rows or by columns. The copy, if it takes one, is kept."""
        return self if by_rows == self.by_rows else self._transposed_layout

    def rows(self, rows: Indices) -> Design:
        """A copy of the given rows."""
        return self.cut(self.matrix[rows])

    def cut(self, matrix: Any) -> Design:
        """A design that was copied from this one, at the price of one pass over the copy."""
        design = Design.of(matrix, self.meter)
        self.meter.work += design.nnz
        return design

    def dot(self, coef: Array) -> Array:
        """X @ coef', with a column for each output."""
        return self.times(np.ascontiguousarray(coef)).T

    def column_moments(self, weights: Array) -> Array:
        """weights @ X and weights @ X^2"""
        return self._moments(moments.by_position if self.by_rows else moments.by_line, weights, self.p)

    def row_moments(self, scales: Array) -> Array:
        """X @ scales and X^2 @ scales"""
        return self._moments(moments.by_line if self.by_rows else moments.by_position, scales, self.n)

    def group_sums(self, groups: Indices, weights: Array, count: int) -> Array:
        """The weighted sum of the rows in each of `count` groups."""
        if not self.by_rows:
            return self.transposed_times(np.where(groups == np.arange(count)[:, None], weights, 0.0))
        self.meter.work += self.nnz
        return add_in_parts(
            self.nnz, self.n, moments.by_group, np.zeros((count, self.p)), *self.lines, groups, weights
        )

    def _moments(self, kernel: Any, weights: Array, length: int) -> Array:
        self.meter.work += 2 * self.nnz
        count = self.n if self.by_rows else self.p
        return add_in_parts(self.nnz, count, kernel, np.zeros((2, length)), *self.lines, weights)


class DenseDesign(Design):
    is_sparse = False

    def __init__(self, matrix: Array, meter: Meter) -> None:
        super().__init__(matrix, meter)
        self.by_rows, self.nnz = matrix.flags.c_contiguous, matrix.size

    @cached_property
    def lines(self) -> tuple[Array, None, Indices]:
        count, length = (self.n, self.p) if self.by_rows else (self.p, self.n)
        return (
            read_only(self.matrix.ravel("K")),
            None,
            np.arange(count + 1, dtype=np.uint64) * np.uint64(length),
        )

    @cached_property
    def largest(self) -> Array:
        self.meter.work += self.nnz
        if not self.by_rows:
            return np.maximum(self.matrix.max(axis=0), -self.matrix.min(axis=0), dtype=np.float64)
        # Short rows are read several at a time, which fills the registers.
        together = 1 + dense.LONG_ROW // self.p if self.n > dense.LONG_ROW else 1
        out, whole = np.zeros((together, self.p), self.matrix.dtype), self.n - self.n % together
        dense.largest(out.reshape(-1), self.matrix[:whole].reshape(-1, out.size))
        if together == 1:
            return out[0].astype(np.float64, copy=False)
        dense.largest(out[0], self.matrix[whole:])
        return np.maximum.reduce(out, dtype=np.float64)

    @cached_property
    def probe(self) -> Probe:
        return look_at(
            self.matrix.take(self._probe_rows(), 0) if self.by_rows else self.matrix[self._probe_rows()], None
        )

    def _other_layout(self) -> Array:
        return np.array(self.matrix, order="F" if self.by_rows else "C")

    def block(self, start: int, stop: int) -> Design:
        return self if stop - start == self.n else DenseDesign(self.matrix[start:stop], self.meter)

    def _columns(self, columns: Indices) -> Design:
        if not self.by_rows:
            return self.cut(np.ascontiguousarray(self.matrix[:, columns]))
        out = np.empty((self.n, len(columns)), self.matrix.dtype)
        in_parts(out.size, self.n, dense.copy_columns, out, self.matrix, columns)
        return self.cut(out)

    def times(self, coef: Array, intercept: Array = _NO_INTERCEPT, out: Array | None = None) -> Array:
        self.meter.work += self.nnz * len(coef)
        if self._is_cached(coef):
            out = np.dot(coef, self.matrix.T, out)
            return np.add(out, intercept[:, None], out) if len(intercept) else out
        out = np.empty((len(coef), self.n), coef.dtype) if out is None else out
        if self._suits_blas(coef):
            in_parts(self._blas_work(coef), self.n, self._blas_times, out, coef)
            if len(intercept):
                out += intercept[:, None].astype(out.dtype, copy=False)
        else:
            in_parts(self._work(coef), self.n, dense.times, out, self.matrix, coef, intercept)
        return out

    def transposed_times(self, residuals: Array) -> Array:
        self.meter.work += self.nnz * len(residuals)
        if self._is_cached(residuals):
            return np.dot(residuals, self.matrix)
        out = np.zeros((len(residuals), self.p), residuals.dtype)
        if self._suits_blas(residuals):
            return add_in_parts(
                self._blas_work(residuals), self.n, self._blas_transposed_times, out, residuals
            )
        return add_in_parts(
            self._work(residuals),
            self.n,
            dense.transposed_times,
            out,
            self.matrix,
            residuals,
        )

    def _is_cached(self, by: Array) -> bool:
        return self.nnz < CACHED_VALUES and by.dtype == self.matrix.dtype

    def _suits_blas(self, by: Array) -> bool:
        return self.nnz < CACHED_VALUES or len(by) >= BLAS_OUTPUTS or not self.by_rows

    def _work(self, by: Array) -> float:
        """In the units of a sparse product, which takes several times as long for each value."""
        return self.nnz * (0.2 + 0.05 * len(by))

    def _blas_work(self, by: Array) -> float:
        return self._work(by) if blas_is_held() else 0.0  # or else BLAS uses its own threads

    def _converted(self, dtype: Any, start: int, stop: int) -> list[slice]:
        size = stop - start if self.matrix.dtype == dtype else max(CONVERTED_VALUES // self.p, 16)
        return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]

    def _blas_times(self, out: Array, coef: Array, start: int, stop: int) -> None:
        for rows in self._converted(coef.dtype, start, stop):
            np.matmul(coef, self.matrix[rows].astype(coef.dtype, copy=False).T, out=out[:, rows])

    def _blas_transposed_times(self, out: Array, residuals: Array, start: int, stop: int) -> None:
        for rows in self._converted(out.dtype, start, stop):
            out += residuals[:, rows] @ self.matrix[rows].astype(out.dtype, copy=False)


class SparseDesign(Design):
    is_sparse = True

    def __init__(self, matrix: Any, meter: Meter) -> None:
        super().__init__(matrix, meter)
        self.by_rows, self.nnz = matrix.format == "csr", matrix.nnz

    @cached_property
    def lines(self) -> tuple[Array, Indices, Indices]:
        unsigned = _UNSIGNED[self.matrix.indices.itemsize]
        return self.matrix.data, self.matrix.indices.view(unsigned), self.matrix.indptr.view(unsigned)

    @cached_property
    def largest(self) -> Array:
        self.meter.work += self.nnz
        out = np.zeros(self.p)
        if self.by_rows:
            sparse.largest(out, self.matrix.data, self.lines[1])
        elif self.nnz:
            is_used = np.diff(self.matrix.indptr) > 0
            out[is_used] = np.maximum.reduceat(np.abs(self.matrix.data), self.matrix.indptr[:-1][is_used])
        return out

    @cached_property
    def probe(self) -> Probe:
        some = self.matrix[self._probe_rows()].tocoo()
        columns, places = np.unique(some.col, return_inverse=True)
        values = np.zeros((some.shape[0], len(columns)))
        values[some.row, places] = some.data
        return look_at(values, columns)

    @cached_property
    def mean_square_length(self) -> float:
        lengths = np.diff(self.laid_out(by_rows=True).matrix.indptr) + 1.0
        return float(lengths @ lengths) / self.n

    def _other_layout(self) -> Any:
        return self.matrix.tocsc() if self.by_rows else self.matrix.tocsr()

    def _columns(self, columns: Indices) -> Design:
        if not self.by_rows:
            return self.cut(self.matrix[:, columns].tocsr())
        self.meter.work += self.nnz
        kind = self.matrix.indices.dtype
        renamed = np.full(self.p, -1, np.int32)
        renamed[columns] = np.arange(len(columns))
        # Pages that are never touched take no memory.
        values, indices, ends = (
            np.empty(self.nnz + 1),
            np.empty(self.nnz + 1, kind),
            np.zeros(self.n + 1, kind),
        )
        sparse.keep_positions(values, indices, ends, *self.lines, renamed)
        matrix = _holding(_empty(True, (self.n, len(columns))), values[: ends[-1]], indices[: ends[-1]], ends)
        return SparseDesign(matrix, self.meter)

    def times(self, coef: Array, intercept: Array = _NO_INTERCEPT, out: Array | None = None) -> Array:
        out = np.empty((len(coef), self.n), coef.dtype) if out is None else out
        self._product(out, coef, along_lines=self.by_rows)
        if len(intercept):
            out += intercept[:, None].astype(out.dtype, copy=False)
        return out

    def transposed_times(self, residuals: Array) -> Array:
        out = np.empty((len(residuals), self.p), residuals.dtype)
        self._product(out, residuals, along_lines=not self.by_rows)
        return out

    def _product(self, out: Array, by: Array, along_lines: bool) -> None:
        self.meter.work += self.nnz * len(by)
        lanes, count = REGISTER_BITS // (8 * by.itemsize), self.n if self.by_rows else self.p
        values, indices, starts = self.lines
        group = 1 if len(by) <= FEW_OUTPUTS else 2 * lanes
        for first in range(0, len(by), group):
            factors, result = by[first : first + group], out[first : first + group]
            # Many outputs go side by side, so that one load fetches them all.
            columns = lanes if len(factors) <= lanes else 2 * lanes
            if along_lines and group == 1:
                in_parts(self.nnz, count, sparse.gather, result[0], values, indices, starts, factors[0])
            elif along_lines:
                beside = aligned(by.shape[1], columns, by.dtype, zeroed=True)
                sparse.transpose(beside, factors)
                in_parts(self.nnz, count, sparse.gather_many, result, values, indices, starts, beside)
            elif group == 1:
                result.fill(0.0)
                add_in_parts(self.nnz, count, sparse.scatter, result[0], values, indices, starts, factors[0])
            else:
                beside = aligned(out.shape[1], columns, by.dtype, zeroed=True)
                add_in_parts(self.nnz, count, sparse.scatter_many, beside, values, indices, starts, factors)
                sparse.transpose(result, beside)


def _empty(by_rows: bool, shape: tuple[int, int]) -> Any:
    matrix = (csr_array if by_rows else csc_array)(shape)
    matrix.has_canonical_format = True
    return matrix


def _holding(matrix: Any, *arrays: Any) -> Any:
    """With read-only views of arrays in canonical form. SciPy's checks would outlast a small fit."""
    matrix.data, matrix.indices, matrix.indptr = (read_only(np.ascontiguousarray(array)) for array in arrays)
    return matrix
