"""The data sets that a suite can name."""

from typing import Any

import logitbench as lb
from logitbench_plugins.datasets.bundled import breast_cancer, digits, iris, wine
from logitbench_plugins.datasets.embedded import embeddings
from logitbench_plugins.datasets.generated import clicks, synthetic
from logitbench_plugins.datasets.remote import libsvm, openml


@lb.hookimpl
def logitbench_datasets() -> list[Any]:
    return [breast_cancer, iris, wine, digits, synthetic, clicks, embeddings, openml, libsvm]
