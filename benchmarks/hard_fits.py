"""Default fits on awkward problems, each judged in extended precision. Exits with 1 on a false proof, an
exception or a stall.

    python benchmarks/hard_fits.py [--first 0] [--count 2000]
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from hard_problems import Verdict, hard_case, verdict

STALL_SECONDS = 20
QUIET = ("proven", "separable", "beyond float64")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000)
    arguments = parser.parse_args()
    outcomes: Counter[str] = Counter()
    slowest = 0.0
    for seed in range(arguments.first, arguments.first + arguments.count):
        case = hard_case(seed)
        try:
            found = verdict(case)
        except Exception as error:
            print(f"seed {seed}: {error!r}")
            found = Verdict("exception", 0.0, 0.0, 0.0)
        outcomes["stall" if found.seconds > STALL_SECONDS else found.outcome] += 1
        slowest = max(slowest, found.seconds)
        if found.outcome not in QUIET or found.seconds > STALL_SECONDS / 4:
            print(
                f"seed {seed}: {found.outcome}, {found.seconds:.1f} s, gap {found.known_gap:.0e} to "
                f"{found.claimed_gap:.0e}; {case.X.shape} x {case.y.max() + 1}, {case.traits}, "
                f"{case.settings}",
                flush=True,
            )
    print(dict(outcomes), f"slowest {slowest:.1f} s")
    return int(bool(outcomes.keys() & {"false proof", "exception", "stall"}))


if __name__ == "__main__":
    sys.exit(main())
