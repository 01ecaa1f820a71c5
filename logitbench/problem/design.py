"""The design matrix: every product with X, dense or sparse, and the count of the work that it took."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from logitbench.kernels import Array, Indices
from logitbench.kernels.threads import blas_is_held, in_parts, summed
from logitbench.problem import dense_products, products

GRAM_ROWS = 384  # scaled at a time, and still in the cache when BLAS reads them
FEW_OUTPUTS = 4  # a pass for each is then quicker than a short loop for each value
_UNSIGNED = {4: np.uint32, 8: np.uint64}


class Meter:
    """Multiply-adds so far. A design shares its meter with those cut from it."""

    work = 0.0


def read_only(array: Any) -> Any:
    view = array.view()
    view.setflags(False)  # write
    return view


class Design:
    """X, stored by rows (C order, CSR) or by columns (Fortran order, CSC). Its arrays are never written."""

    is_exact = True

    def __init__(self, matrix: Any, meter: Meter) -> None:
        self.matrix, self.meter = matrix, meter
        self.n, self.p = matrix.shape
        self.is_sparse = not isinstance(matrix, np.ndarray)
        self.by_rows: bool = matrix.format == "csr" if self.is_sparse else matrix.flags.c_contiguous
        self.nnz: int = matrix.nnz if self.is_sparse else matrix.size

    @staticmethod
    def of(X: Any, meter: Meter) -> Design:
        """Copies X only if it is stored in none of the ways above."""
        if not sparse.issparse(X):
            X = np.asarray(X)
            usable = X.dtype in (np.float64, np.float32) and X.flags.forc and X.flags.aligned
            return Design(read_only(X if usable else np.array(X, np.float64, order="C")), meter)
        if X.format not in ("csr", "csc"):
            X = X.tocsr()
        if X.dtype != np.float64 or not X.has_canonical_format:
            X = X.astype(np.float64)
            X.sum_duplicates()
        matrix = copy(X) if isinstance(X, sparse.sparray) else _empty(X.format == "csr", X.shape)
        return Design(_holding(matrix, X.data, X.indices, X.indptr), meter)

    @cached_property
    def lines(self) -> tuple[Array, Indices | None, Indices]:
        """The stored rows or columns, as `kernels.lines` takes them."""
        if not self.is_sparse:
            count, length = (self.n, self.p) if self.by_rows else (self.p, self.n)
            starts = np.arange(count + 1, dtype=np.uint64) * np.uint64(length)
            return read_only(self.matrix.ravel("K")), None, starts
        indices, starts = self.matrix.indices, self.matrix.indptr
        unsigned = _UNSIGNED[indices.itemsize]
        return self.matrix.data, indices.view(unsigned), starts.view(unsigned)

    def laid_out(self, by_rows: bool) -> Design:
        if by_rows == self.by_rows:
            return self
        self.meter.work += self.nnz
        if self.is_sparse:
            return Design.of(self.matrix.tocsr() if by_rows else self.matrix.tocsc(), self.meter)
        return Design(read_only(np.array(self.matrix, order="C" if by_rows else "F")), self.meter)

    def rows(self, rows: Indices) -> Design:
        if self.is_sparse:
            return self._cut(self.matrix[rows])
        out = np.empty((len(rows), self.p), self.matrix.dtype)
        in_parts(out.size, len(rows), dense_products.copy_rows, self.matrix, rows, out)
        return self._cut(out)

    def in_single_precision(self, origin: Array) -> Design:
        """A dense X, rounded to seven digits about `origin`, with products in that precision."""
        self.meter.work += self.nnz
        return _SingleDesign(self, origin)

    def columns(self, columns: Indices) -> Design:
        """A copy of the given columns, which are in increasing order."""
        if not self.by_rows:
            return self._cut(self.matrix[:, columns])
        if not self.is_sparse:
            return self._cut(products.copy_columns(self.matrix, columns).T)
        renamed = np.full(self.p, -1, np.int32)
        renamed[columns] = np.arange(len(columns))
        values, indices, starts = products.keep_positions(*self.lines, renamed)
        self.meter.work += self.nnz
        kind = self.matrix.indptr.dtype
        shape = self.n, len(columns)
        kept = _holding(_empty(True, shape), values, indices.astype(kind, copy=False), starts.view(kind))
        return Design(kept, self.meter)

    def _cut(self, matrix: Any) -> Design:
        design = Design.of(matrix, self.meter)
        self.meter.work += design.nnz
        return design

    def dot(self, coef: Array) -> Array:
        """X @ coef', for coef with a row for each output."""
        self.meter.work += self.nnz * len(coef)
        if self.is_sparse and 1 < len(coef) <= FEW_OUTPUTS:
            return np.hstack([self._sparse_product(self.by_rows, row[:, None], self.n) for row in coef])
        if self.is_sparse:
            return self._sparse_product(self.by_rows, coef.T, self.n)
        return self._dense_dot(coef)

    def _is_thin(self, outputs: int) -> bool:
        return 1 < outputs <= 16 and self.by_rows and self.p >= 64 and self.nnz > 100_000

    def _dense_dot(self, coef: Array) -> Array:
        if not self._is_thin(len(coef)) and not blas_is_held() and self.matrix.dtype == coef.dtype:
            return np.dot(self.matrix, coef.T)
        out = np.empty((self.n, len(coef)))
        times = dense_products.times if self._is_thin(len(coef)) else dense_products.blas_times
        in_parts(self._thread_work(len(coef)), self.n, times, self.matrix, np.ascontiguousarray(coef), out)
        return out

    def transposed_dot(self, residuals: Array) -> Array:
        """residuals' @ X"""
        self.meter.work += self.nnz * residuals.shape[1]
        if self.is_sparse and 1 < residuals.shape[1] <= FEW_OUTPUTS:
            return np.vstack(
                [self._sparse_product(not self.by_rows, r[:, None], self.p).T for r in residuals.T]
            )
        if self.is_sparse:
            return self._sparse_product(not self.by_rows, residuals, self.p).T
        return self._dense_transposed_dot(residuals)

    def _dense_transposed_dot(self, residuals: Array) -> Array:
        outputs = residuals.shape[1]
        if not self._is_thin(outputs) and not blas_is_held() and self.matrix.dtype == residuals.dtype:
            return np.dot(residuals.T, self.matrix)
        times = (
            dense_products.transposed_times
            if self._is_thin(outputs)
            else dense_products.blas_transposed_times
        )
        return summed(self._thread_work(outputs), self.n, times, self.matrix, np.ascontiguousarray(residuals))

    def _thread_work(self, outputs: int) -> float:
        return self.nnz * (0.2 + 0.1 * outputs) * (self._is_thin(outputs) or blas_is_held())

    def _sparse_product(self, along_lines: bool, by: Array, length: int) -> Array:
        by, width = np.ascontiguousarray(by), by.shape[1]
        if not along_lines:
            scatter = products.scatter if width == 1 else products.scatter_many
            return self._over_lines(scatter, by, length, width=width)
        out = np.empty((length, width))
        gather = products.gather if width == 1 else products.gather_many
        in_parts(self.nnz * width, length, gather, *self.lines, by, out)
        return out

    def _over_lines(self, kernel: Any, *arguments: Any, width: int = 1) -> Array:
        return summed(self.nnz * width, self.n if self.by_rows else self.p, kernel, *self.lines, *arguments)

    @cached_property
    def origin(self) -> Array:
        """A point amid the rows, subtracted before squaring so that an offset costs no digits."""
        if self.is_sparse:
            return np.zeros(self.p)
        some = self.matrix[:: 1 + self.n // 32]
        return np.add.reduce(some, dtype=np.float64) / len(some)

    def moments(self, weights: Array, origin: Array) -> Array:
        """Each column's weighted sum of x - origin, and of its square."""
        self.meter.work += 2 * self.nnz
        return self._over_lines(products.column_moments, self.by_rows, np.ascontiguousarray(weights), origin)

    def row_norms(self, scales: Array | None = None, origin: Array | None = None) -> Array:
        """Each row's sum of scale * (x - origin)^2."""
        self.meter.work += self.nnz
        scales = np.ones(self.p) if scales is None else scales
        origin = np.zeros(self.p) if origin is None else origin
        return self._over_lines(products.row_norms, self.by_rows, scales, origin, self.n)

    @cached_property
    def row_gram_work(self) -> float:
        """The mean multiply-adds for a row in `gram`."""
        if not self.is_sparse:
            return (self.p + 1) * (self.p + 2) / 2
        lengths = np.diff(self._row_major.matrix.indptr) + 1.0
        return float(lengths @ (lengths + 1)) / (2 * len(lengths))

    @cached_property
    def _transposed_layout(self) -> Design:
        return self.laid_out(not self.by_rows)

    @property
    def _row_major(self) -> Design:
        return self if self.by_rows else self._transposed_layout

    @property
    def column_major(self) -> Design:
        """This design stored by columns; the copy, if it takes one, is kept."""
        return self._transposed_layout if self.by_rows else self

    def gram(self, weights: Array, origin: Array, rows: Indices | None = None, single: bool = False) -> Array:
        """The sum of weight * [x - origin, 1] [x - origin, 1]' over all rows, or over `rows`.

        `single` allows single precision.
        """
        rows = np.arange(self.n) if rows is None else rows
        work = len(rows) * self.row_gram_work
        self.meter.work += work
        if self.is_sparse:
            return summed(
                work, len(rows), products.sparse_gram, *self._row_major.lines, rows, weights, self.p
            )
        block = np.empty((min(len(rows), GRAM_ROWS) or 1, self.p + 1), np.float32 if single else np.float64)
        arguments = self.matrix, rows, weights, origin, block
        return summed(work / 30 * blas_is_held(), len(rows), products.dense_gram, *arguments)

    def row_products(self) -> Array:
        """X X'"""
        if self.is_sparse:
            transposed = Design(self.matrix.T, self.meter)
            return transposed.gram(np.ones(self.p), np.zeros(self.n))[:-1, :-1]
        self.meter.work += self.nnz * (self.n + 1) / 2
        matrix = np.asarray(self.matrix, np.float64)
        return np.dot(matrix, matrix.T)


class _SingleDesign(Design):
    """Holds X - origin, and stands for X in products, moments, norms and Gram matrices."""

    is_exact = False

    def __init__(self, exact: Design, origin: Array) -> None:
        rounded = np.empty(exact.matrix.shape, np.float32, order="C" if exact.by_rows else "F")
        products.round_lines(*exact.lines[::2], exact.by_rows, origin, rounded.ravel("K"))
        super().__init__(read_only(rounded), exact.meter)
        self._exact, self.origin = exact, origin

    def dot(self, coef: Array) -> Array:
        self.meter.work += self.nnz * len(coef)
        return self._dense_dot(coef.astype(np.float32)) + np.dot(coef, self.origin)

    def transposed_dot(self, residuals: Array) -> Array:
        self.meter.work += self.nnz * residuals.shape[1]
        single, sums = products.round_residuals(residuals)
        return (
            self._dense_transposed_dot(single) / np.float64(products.RESIDUAL_SCALE)
            + sums[:, None] * self.origin
        )

    def moments(self, weights: Array, origin: Array) -> Array:
        return super().moments(weights, origin - self.origin)

    def row_norms(self, scales: Array | None = None, origin: Array | None = None) -> Array:
        return self._exact.row_norms(scales, origin)

    def gram(self, weights: Array, origin: Array, rows: Indices | None = None, single: bool = False) -> Array:
        return super().gram(weights, origin - self.origin, rows, single)


def _empty(by_rows: bool, shape: tuple[int, int]) -> Any:
    matrix = (sparse.csr_array if by_rows else sparse.csc_array)(shape)
    matrix.has_canonical_format = True
    return matrix


def _holding(matrix: Any, *arrays: Any) -> Any:
    """With read-only views of arrays in canonical form. SciPy's checks would outlast a small fit."""
    matrix.data, matrix.indices, matrix.indptr = (read_only(np.ascontiguousarray(array)) for array in arrays)
    return matrix
