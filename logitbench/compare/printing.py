"""A comparison for a terminal or a pull request. Cases that stayed the same are only counted."""

import re
from collections import Counter
from collections.abc import Sequence

from logitbench.compare.verdicts import SAME, Change


def as_text(changes: list[Change], versions: Sequence[str] = ()) -> str:
    blocks = [
        f"{'FAIL' if change.fails else 'ok':<4}  {change.name}\n      {change.verdict}: {change.detail}"
        for change in changes
        if change.verdict != SAME
    ]
    return "\n".join([*versions, *blocks, *_summary(changes)])


def as_markdown(changes: list[Change], versions: Sequence[str] = ()) -> str:
    rows = [
        f"| {_code(change.name)} | {f'**{change.verdict}**' if change.fails else change.verdict} "
        f"| {_code(change.detail)} |"
        for change in changes
        if change.verdict != SAME
    ]
    table = ["\n".join(["| case | verdict | old and new |", "|---|---|---|", *rows])] if rows else []
    return "\n\n".join(["### logitbench compare", *_summary(changes), *map(_code, versions), *table])


def _summary(changes: list[Change]) -> list[str]:
    verdicts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(c.verdict for c in changes).items())
    untimed = Counter(change.untimed for change in changes if change.untimed)
    return [
        *(f"Times were not compared for {n} of {len(changes)}: {why}." for why, n in untimed.items()),
        f"{'Failed' if any(change.fails for change in changes) else 'Passed'}: {verdicts}.",
    ]


def _code(text: str) -> str:
    """Text in which nothing is markup, a link or a mention."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    cell = re.sub(r"\\*\|", r"\\|", " ".join(text.split()))
    return f"{fence} {cell} {fence}"
