"""The registered solvers as a scikit-learn classifier."""

from logitbench.estimator.classifier import LogitClassifier

__all__ = ["LogitClassifier"]
