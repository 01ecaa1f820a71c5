"""From a file, a table, arrays or a named source to a design matrix, with every decision noted."""

from logitbench.datasets.spec import LIST_VALUED, DatasetSpec

__all__ = ["LIST_VALUED", "DatasetSpec"]
