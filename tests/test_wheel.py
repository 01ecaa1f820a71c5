"""What `pip install` delivers from a wheel or a git URL, where the checkout is not there to fall back on."""

import subprocess
import sys
import zipfile

import pytest

from doc_examples import ROOT

# Each folder of the checkout that the product reads, and where it must be in the wheel.
PLACES = {
    "logitbench": "logitbench",
    "plugins/logitbench_plugins": "logitbench_plugins",
    "suites": "logitbench/suites",
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (file,) = folder.iterdir()
    with zipfile.ZipFile(file) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


def test_it_holds_every_file_of_the_product(wheel):
    needed = {
        f"{place}/{file.relative_to(ROOT / folder).as_posix()}"
        for folder, place in PLACES.items()
        for file in (ROOT / folder).rglob("[!.]*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert {name.rpartition(".")[2] for name in needed} >= {"R", "js", "css", "html", "yaml", "in", "py"}
    assert needed - wheel == set()


def test_it_holds_no_cache_and_no_other_folder(wheel):
    assert {name.partition("/")[0] for name in wheel} == {"logitbench", "logitbench_plugins"}
    assert [name for name in wheel if "__pycache__" in name] == []
