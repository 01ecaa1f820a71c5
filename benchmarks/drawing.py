"""What a report costs: python benchmarks/drawing.py RESULTS_DIR

Draws the folder's report in this fresh process, then that of 200 copies of its problems, and opens the
large page in Chromium if there is one on PATH.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter, process_time

PROBLEMS = 200


def enlarged(results):
    import pandas as pd

    copies = list(enumerate(islice(cycle(results.table["problem"].unique()), PROBLEMS)))

    def copied(frame):
        return pd.concat(
            [frame[frame["problem"] == label].assign(problem=f"{label} #{n}") for n, label in copies],
            ignore_index=True,
        )

    return replace(results, table=copied(results.table), curves=copied(results.curves), cost_grids={})


def seconds_to_open(page_file, chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        start = perf_counter()
        page.goto(page_file.as_uri())
        page.locator("figure svg").first.wait_for()
        return perf_counter() - start


def main(folder):
    import logitbench as lb

    results = lb.load(folder)
    for sample in (results, enlarged(results)):
        with tempfile.TemporaryDirectory() as out:
            start = process_time()
            page = lb.report.write_report(sample, folder=Path(out))
            print(
                f"{sample.table['problem'].nunique()} problems, {len(sample.table)} runs: "
                f"{process_time() - start:.1f} s of CPU, a page of {page.stat().st_size / 1e6:.2f} MB"
            )
            if chromium := shutil.which("chromium"):
                print(f"  opens in {seconds_to_open(page, chromium):.2f} s")


if __name__ == "__main__":
    main(sys.argv[1])
