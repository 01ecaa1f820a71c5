"""A sensible suite for a data file that comes without one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from logitbench.datasets import DatasetSpec
from logitbench.registry import Registry

if TYPE_CHECKING:
    from logitbench.datasets import Dataset

_SECONDS_PER_ENTRY = 2e-6  # about a thousand gradients' worth
_TIMEOUTS = (1, 2, 5, 10, 20, 60, 120, 300)


def suite_for_file(spec: DatasetSpec, dataset: Dataset, registry: Registry) -> dict[str, Any]:
    """Standardised columns, l2 and l1, our solvers and scikit-learn's, and budgets that fit the data."""
    n_classes = len(dataset.classes)
    entries = dataset.X.size * (1 if n_classes == 2 else n_classes)  # a sparse matrix's size is its non-zeros
    timeout = next((limit for limit in _TIMEOUTS if limit >= entries * _SECONDS_PER_ENTRY), _TIMEOUTS[-1])
    return {
        "name": spec.title,
        "datasets": [{"path": str(spec.path), **spec.settings(), "standardize": True}],
        "penalties": [{"penalty": "l2", "C": 1}, {"penalty": "l1", "alpha_ratio": 0.01}],
        "solvers": [*registry.default_solvers(), *(n for n in registry.solvers if n.startswith("sklearn-"))],
        "timeout": timeout,
        "warmup_timeout": max(120, 4 * timeout),
        "optimum_timeout": max(60, 20 * timeout),
        "repeats": 5 if timeout <= 2 else 3,
    }
