"""A column of a table as it goes into the matrix."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str  # "number", "date" or "category"
    fill: float | None = None  # stands in for a missing number
    levels: dict[str, str] = field(default_factory=dict)  # a category's keys, each with its usual spelling
    reference: str | None = None  # the key of the level that gets no column
    is_exact: bool = False  # the source declared the levels, so they are matched letter for letter
    is_single: bool = False  # the source stored the numbers in single precision

    @property
    def coded_levels(self) -> list[str]:
        """The keys of the levels that have a column."""
        return [key for key in self.levels if key != self.reference]

    @property
    def width(self) -> int:
        return len(self.coded_levels) if self.kind == "category" else 1

    @property
    def names(self) -> list[str]:
        if self.kind != "category":
            return [self.name]
        return [f"{self.name}={self.levels[key]}" for key in self.coded_levels]


@dataclass(frozen=True)
class ColumnReport:
    """What became of one column of a table."""

    name: str
    kind: str
    missing: int | None = 0
    treatment: str = ""
