"""Turns any residuals into those of true probabilities, with a sum of zero in each class.

A row gives probability to its wrong classes, so weight flows from class to class. The sums are zero if each
class receives as much as it gives. Scaling all that flows into class k by a share between 0 and 1 brings that
about, and keeps the probabilities valid.
"""

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, index, kernel
from logitbench.kernels.vectors import add_span, coarse_and_fine
from logitbench.problem import Objective
from logitbench.problem.binary import class_sums

BLOCK = 256


def balance(objective: Objective, duals: Array) -> tuple[Array, Array]:
    """Clip a stack of residuals in place. Returns each member's shares, and the total that flows in it."""
    count, loss = len(duals), objective.loss
    shares, flowing = np.empty((count, objective.n_classes)), np.empty(count)
    if objective.n_outputs == 1:
        _balance_binary(duals, loss.y, loss.weights, objective.fit_intercept, shares, flowing)
        return shares, flowing
    for member, residuals in enumerate(duals):
        parts = np.zeros((2, objective.n_classes, objective.n_classes))
        _clip(residuals, loss.y, loss.weights, 1 - 4 * float(np.finfo(duals.dtype).eps), parts)
        flows = np.add(parts[0].T, parts[1].T, order="C")
        flowing[member] = 2 * flows.sum()
        if objective.fit_intercept:
            _stationary(flows, shares[member])
        else:
            shares[member] = 1.0
    return shares, flowing


def balanced(objective: Objective, duals: Array, shares: Array, rows: slice) -> Array:
    """The residuals that `balance` found, in float64, on a range of rows."""
    if objective.n_outputs == 1:
        return np.ascontiguousarray(duals[:, :, rows])
    out = np.empty((len(duals), objective.n_outputs, rows.stop - rows.start))
    _scale(out, duals, objective.y, shares, rows.start)
    return out


@bare_kernel
def _balance_binary(
    duals: Array, y: Indices, weights: Array, fit_intercept: bool, shares: Array, flowing: Array
) -> None:
    """With two classes the shares are applied at once."""
    for b in range(len(duals)):
        for i in range(len(y)):
            flow = -duals[b, 0, i] if y[i] else duals[b, 0, i]
            duals[b, 0, i] = weights[i] if flow > weights[i] else flow if flow > 0.0 else 0.0
        to_second, to_first = class_sums(y, duals[b, 0])
        first = to_second / to_first if fit_intercept and to_second < to_first else 1.0
        second = to_first / to_second if fit_intercept and to_first < to_second else 1.0
        for i in range(len(y)):
            duals[b, 0, i] *= -first if y[i] else second
        shares[b, 0] = shares[b, 1] = 1.0
        flowing[b] = to_first + to_second


@kernel
def _clip(residuals: Array, y: Indices, weights: Array, nearly_one: float, flows: Array) -> None:
    """Leave only the flows to wrong classes, at most a row's weight in all.

    flows[:, from, to] sums their coarse parts and their fine ones.
    """
    totals = np.empty(BLOCK)
    for top in range(0, len(y), BLOCK):
        first, count = index(top), index(min(BLOCK, len(y) - top))
        for b in range(count):
            residuals[index(y[first + b]), first + b] = totals[b] = 0.0
        for k in range(len(residuals)):
            for b in range(count):
                flow = residuals[k, first + b] if residuals[k, first + b] > 0.0 else 0.0
                residuals[k, first + b] = flow
                totals[b] += flow
        for b in range(count):
            if totals[b] > weights[first + b]:
                for k in range(len(residuals)):
                    residuals[k, first + b] *= nearly_one * weights[first + b] / totals[b]
        for b in range(count):
            label = index(y[first + b])
            for k in range(len(residuals)):
                coarse, fine = coarse_and_fine(np.float64(residuals[k, first + b]))
                flows[0, label, k] += coarse
                flows[1, label, k] += fine


@bare_kernel
def _stationary(rates: Array, shares: Array) -> None:
    """The shares s, the largest being 1, with s[k] * sum of rates[k, :] = sum of s * rates[:, k].

    That is the stationary law of a Markov chain. The elimination of Grassmann, Taksar and Heyman (1985) never
    subtracts, so it is accurate however small the rates are. A floor under them connects the chain.
    """
    size = len(shares)
    for k in range(size - 1, 0, -1):
        leaving = 0.0
        for other in range(k):
            rates[k, other] += 1e-150
            leaving += rates[k, other]
        for other in range(k):
            rates[other, k] = (rates[other, k] + 1e-150) / leaving
            add_span(rates, other * size, rates[other, k], rates, k * size, k)
    shares[0] = 1.0
    for k in range(1, size):
        share = 0.0
        for other in range(k):
            share += shares[other] * rates[other, k]
        shares[k] = share
        for other in range(k + 1 if share > 1.0 else 0):
            shares[other] /= share


@kernel
def _scale(out: Array, duals: Array, y: Indices, shares: Array, start: int) -> None:
    """out = shares * flows, with minus their sum at the label"""
    first, totals = index(start), np.empty(out.shape[2])
    for member in range(len(out)):
        for i in range(len(totals)):
            totals[i] = 0.0
        for k in range(out.shape[1]):
            share = shares[member, k]
            for i in range(index(len(totals))):
                out[member, k, i] = flow = share * duals[member, k, first + i]
                totals[i] += flow
        for i in range(index(len(totals))):
            out[member, index(y[first + i]), i] = -totals[i]
