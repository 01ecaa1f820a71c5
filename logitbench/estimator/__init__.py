"""The scikit-learn estimators, and `logit_path`."""

from logitbench.estimator.classifier import LogitClassifier

__all__ = ["LogitClassifier"]
