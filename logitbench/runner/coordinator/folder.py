"""What a results folder holds so that its run can be repeated: the suite and the plugin files."""

from pathlib import Path

from logitbench.results.format import PLUGINS_FOLDER, SUITE_FILE
from logitbench.runner.plugins import PluginBundle


def save_suite(folder: Path, text: str, earlier: str | None) -> None:
    """A suite.yaml that the user wrote or has edited is never written over."""
    file = folder / SUITE_FILE
    if not file.exists() or (earlier is not None and file.read_bytes() == earlier.encode()):
        file.write_bytes(text.encode())


def save_plugins(folder: Path, plugins: PluginBundle) -> None:
    """A copy of each file. If its name is taken by other content, the copy gets a number."""
    for name, source in plugins.files.items():
        (folder / PLUGINS_FOLDER).mkdir(exist_ok=True)
        original, number = Path(name), 1
        copy = folder / PLUGINS_FOLDER / original.name
        while copy.exists() and copy.read_bytes() != source:
            number += 1
            copy = copy.with_stem(f"{original.stem}-{number}")
        if not copy.exists():
            copy.write_bytes(source)
