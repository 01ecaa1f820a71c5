"""The solver of programs/moody.py, and a suite that it accepts."""

import sys
from pathlib import Path

import logitbench as lb
from running import suite

SCRIPT = Path(__file__).parent / "programs" / "moody.py"
LADDER = lb.Ladder("iterations", 1, 16)
DECLARATION = {
    "options": {"mood": "well", "note": ""},
    "penalties": ("l2",),
    **dict.fromkeys(("sparse", "multinomial", "weights", "intercept"), False),
}
MOODY = lb.command_solver("moody", [sys.executable, SCRIPT], LADDER, **DECLARATION)


def write_plugin(folder, command, env=None):
    plugin = folder / "moody_plugin.py"
    arguments = f"'moody', {list(map(str, command))}, lb.{LADDER}, env={env!r}, **{DECLARATION}"
    plugin.write_text(
        "import logitbench as lb\n"
        f"logitbench_solvers = lb.hookimpl(lambda: [lb.command_solver({arguments})])\n",
        encoding="utf-8",
    )
    return plugin


def moody_suite(solvers, **keys):
    return suite(solvers, fit_intercept=False, repeats=1, **keys)
