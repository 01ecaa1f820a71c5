"""From a file, a table, arrays or a named source to a design matrix, with every decision noted."""

from logitbench.datasets.dataset import Dataset
from logitbench.datasets.load import load_dataset, read_data, read_table
from logitbench.datasets.spec import LIST_VALUED, DatasetSpec

__all__ = ["LIST_VALUED", "Dataset", "DatasetSpec", "load_dataset", "read_data", "read_table"]
