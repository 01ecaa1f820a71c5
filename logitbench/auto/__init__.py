"""Our own contestant: chooses among methods by what they would cost on the problem at hand."""

from logitbench.auto.fit import fastest_iterates

__all__ = ["fastest_iterates"]
