"""The suite.yaml of a results folder, which may since have moved to another machine."""

import os
import shlex
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from logitbench.registry import Registry
from logitbench.results.format import PLUGINS_FOLDER, RUN_FILE
from logitbench.suite.datasets import PATH_KEYS
from logitbench.suite.document import Item
from logitbench.suite.entries import Entry


def relocated(entry: Entry, folder: Path) -> Entry:
    """A data file that is no longer where the run found it is looked for by its name alone."""
    if not (folder / RUN_FILE).is_file():
        return entry
    moved = {
        key: Item([_by_name_if_gone(item) for item in entry.axis(key)], entry.fields[key].place)
        for key in entry.fields.keys() & PATH_KEYS
    }
    return replace(entry, fields=entry.fields | moved)


def plugin_advice(folder: Path, registry: Registry) -> str:
    """A suite never runs code by itself, so the copies of its plugins have to be asked for."""
    if registry.files or not (folder / RUN_FILE).is_file():
        return ""
    options = " ".join(
        f"--plugin {shlex.quote(str(file))}" for file in sorted(folder.glob(f"{PLUGINS_FOLDER}/*.py"))
    )
    return f"\nThat run used plugin files. If you trust their copies, add: {options}" if options else ""


def _by_name_if_gone(item: Item) -> Item:
    if not isinstance(item.value, str) or os.path.exists(item.value):
        return item
    path = PureWindowsPath(item.value)  # it takes either kind of separator
    return Item(path.name, item.place) if path.root else item
