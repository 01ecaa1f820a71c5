"""Shows how long each problem of a run took to certify and to race. Exits with 1 if certifying took longer.

    logitbench run suites/paths.yaml --out results/paths
    python benchmarks/certifying.py results/paths

The race is every solver's search and repeats. The fastest solver's time for one run is shown for scale.
"""

import argparse
import sys

import pandas as pd

import logitbench as lb


def seconds_by_problem(table: pd.DataFrame) -> pd.DataFrame:
    repeats = (table["time"] * table["repeats"]).where(table["status"] == "converged", 0.0)
    ranked = table["time"].where((table["status"] == "converged") & (table["timing"] != "default"))
    rows = table.assign(racing=table["search_time"] + repeats, ranked=ranked)
    return rows.groupby("problem", sort=False).agg(
        certified=("certified", "all"),
        certifying=("optimum_time", "max"),
        racing=("racing", "sum"),
        fastest=("ranked", "min"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+")
    seconds = pd.concat(seconds_by_problem(lb.load(folder).table) for folder in parser.parse_args().folders)
    print(seconds.to_string(float_format="{:.3g} s".format))
    is_met = seconds["certified"] & (seconds["certifying"] <= seconds["racing"])
    sys.exit(0 if is_met.all() else f"Not certified within the time of the race: {(~is_met).sum()}")


if __name__ == "__main__":
    main()
