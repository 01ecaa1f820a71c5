"""The fenced examples in the manual, for the tests that run them."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return blocks_in((ROOT / "docs" / page).read_text(encoding="utf-8"), language)


def blocks_in(text, language):
    found = re.findall(rf"^```{language}\n(.*?)^```$", text, flags=re.DOTALL | re.MULTILINE)
    assert found, f"there is no {language} example in the text that begins {text[:40]!r}"
    return found
