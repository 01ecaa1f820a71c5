"""The suites that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def bundled_suites() -> dict[str, Path]:
    in_wheel = _PACKAGE / "suites"
    folder = in_wheel if in_wheel.is_dir() else _PACKAGE.parent / "suites"  # or else in the checkout
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}
