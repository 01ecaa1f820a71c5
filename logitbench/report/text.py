"""Names and numbers as text. What is not known is written as nothing."""

import math
import re
from collections.abc import Iterable

from logitbench.wording import listed, quoted


def plain(text: object) -> str:
    """One line in which control characters are spelt out, so that they cannot drive a terminal."""
    line = re.sub(r"[\t\r\n]+", " ", str(text))
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def shortened(text: str, width: int) -> str:
    """Cut from the middle, since the points of a grid differ at the end."""
    line = plain(text)
    return line if len(line) <= width else f"{line[: width // 2]}…{line[1 - (width + 1) // 2 :]}"


def numbered_slug(number: int, text: str) -> str:
    """Part of a file name that is safe on every system. The number keeps apart texts that look alike."""
    slug = "-".join([f"{number:02}", *re.findall(r"[a-z0-9]+", text.lower())])
    return shortened(slug, 79).replace("…", "--")


def significant(value: float) -> str:
    """Three significant digits, with no exponent."""
    if not math.isfinite(value):
        return ""
    rounded = float(f"{value:.3g}")
    return f"{rounded:.{max(0, 2 - math.floor(math.log10(abs(rounded)))) if rounded else 0}f}"


def seconds(value: float) -> str:
    if math.isnan(value):
        return ""
    unit, scale = ("µs", 1e6) if value < 0.9995e-3 else ("ms", 1e3) if value < 0.9995 else ("s", 1)
    return f"{significant(value * scale)} {unit}"


def count(value: float) -> str:
    """At most five characters."""
    if not math.isfinite(value):
        return ""
    if value < 99_999.5:
        return f"{value:.0f}"
    unit, scale = ("k", 1e3) if value < 999_500 else ("M", 1e6) if value < 999.5e6 else ("G", 1e9)
    return significant(value / scale) + unit


def times(ratio: float) -> str:
    return "" if math.isnan(ratio) else f"{significant(ratio)}\N{MULTIPLICATION SIGN}"


def power(value: float) -> str:
    """Six characters at most. Two digits where they fit, so that a near miss does not read as the target."""
    if math.isnan(value):
        return ""
    digits = 1 if 1e-9 <= value < 1e9 else 0
    return re.sub(r"e\+?(-?)0?", r"e\1", f"{value:.{digits}e}") if value else "0"


def cost(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.6f}" if 1e-3 <= value < 10 else f"{value:.2e}"


def share(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3f}"


def percent(value: float) -> str:
    """A share in per cent, with two significant digits, so that a small one is not written as zero."""
    return "" if math.isnan(value) else f"{float(f'{100 * value:.2g}'):.12f}".rstrip("0").rstrip(".") + "%"


def general(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3g}"


def in_prose(names: Iterable[str], most: int = 4) -> str:
    return listed(names, most, prose=True)


def problem_name(label: str) -> str:
    """A problem's label has commas of its own. It is never cut, since the page makes it a link."""
    return quoted(label, most=None)
