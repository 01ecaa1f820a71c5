import sys
from types import ModuleType

import pytest

from logitbench.trial.forgetting import FirstState

HEAD = """
import functools
import numpy as np
import logitbench as lb

def compute():
    note()
    return {value}
"""
CACHES = {
    "a global": "kept = None\ndef get():\n global kept\n if kept is None: kept = compute()",
    "a dict": "kept = {}\ndef get():\n if not kept: kept['a'] = (compute(), 1)",
    "a default argument": "def get(kept={}):\n if not kept: kept[1] = compute()",
    "a function's attribute": "def get():\n if not hasattr(get, 'kept'): get.kept = compute()",
    "a class": "class C: kept = None\ndef get():\n if C.kept is None: C.kept = compute()",
    "an object": "class C: kept = None\nc = C()\ndef get():\n if c.kept is None: c.kept = compute()",
    "a closure": (
        "def make():\n kept = None\n def get():\n  nonlocal kept\n  if kept is None: kept = compute()\n"
        " return get\nget = make()"
    ),
    "functools.cache": "get = functools.cache(compute)",
    "functools.lru_cache": "get = functools.lru_cache(maxsize=4)(compute)",
}


@pytest.mark.parametrize(
    ("value", "computations"),
    [("np.ones(3)", 3), ("0.25", 3), ("functools.partial(np.dot, np.ones(3))", 3), ("lambda x: x + 1", 1)],
    ids=["an array", "a float", "a bound array", "code"],
)
@pytest.mark.parametrize("cache", CACHES)
def test_numbers_are_forgotten_and_code_is_kept(monkeypatch, cache, value, computations):
    notes = iter(range(100))
    module = ModuleType("some_plugin")
    module.note = notes.__next__
    monkeypatch.setitem(sys.modules, module.__name__, module)
    tail = "\n@lb.solver('mine')\ndef mine(objective):\n yield get()"
    exec(HEAD.format(value=value) + CACHES[cache] + tail, vars(module))
    first = FirstState(module.mine)
    for _ in range(3):
        first.restore()
        next(module.mine(None))
    assert next(notes) == computations
