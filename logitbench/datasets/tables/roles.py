"""What each column of a table is for: the spec's word where it has one, and otherwise the column's kind."""

from functools import cached_property

from logitbench.datasets.columns import find_column, find_columns
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.kinds import content_of, kind_of
from logitbench.datasets.tables.table import Table
from logitbench.datasets.text import TARGET_NAMES, Spelling, name_key
from logitbench.errors import InputError
from logitbench.wording import listed, quoted

_CLASHES = [("categorical", "numeric"), ("drop", "keep"), ("target", "weight"), ("target", "drop")]


class Roles:
    def __init__(self, table: Table, spec: DatasetSpec, *, has_target: bool = True) -> None:
        self.table, self.spelling = table, Spelling(spec.missing, spec.fold_case, spec.decimal)
        names, origin = table.names, table.origin
        if not table.has_header and isinstance(spec.target, str) and not any(map(str.isdecimal, spec.target)):
            raise InputError(
                f"{origin}: there is no column {quoted(spec.target)}, since no header was found; give the "
                f"column's number, from 1 to {len(names)}, or set `header` or `skip_rows`"
            )
        self.target = table.target if spec.target is None else find_column(spec.target, names, origin)
        self.weight = table.weight if spec.weight is None else find_column(spec.weight, names, origin)
        if self.target is None and has_target:
            usual = [j for j, name in enumerate(names) if name_key(name).lower() in TARGET_NAMES]
            self.target = usual[0] if len(usual) == 1 else None
        keys = ("columns", "drop", "keep", "categorical", "numeric")
        self._listed = {key: set(find_columns(getattr(spec, key), names, origin)) for key in keys}
        single = {"target": self.target, "weight": self.weight}
        given = self._listed | {key: set() if j is None else {j} for key, j in single.items()}
        for one, other in _CLASHES:
            for j in given[one] & given[other]:
                raise InputError(f"{origin}: the column {quoted(names[j])} is under both {one} and {other}")

    @cached_property
    def kinds(self) -> list[tuple[str, str | None]]:
        """Each column's kind, and the kind of feature that it becomes, if any."""
        return [self._kind(j) for j in range(len(self.table.columns))]

    def feature_kinds(self) -> dict[int, str]:
        """By the position of each column that is used. There must be one."""
        used = {j: use for j, (_, use) in enumerate(self.kinds) if use}
        if not used:
            found = (
                f"{quoted(name)} ({kind})"
                for name, (kind, _) in zip(self.table.names, self.kinds, strict=True)
            )
            raise InputError(
                f"{self.table.origin}: no column is left to learn from: {listed(found)}; "
                "`keep` overrides this"
            )
        return used

    def is_named(self, j: int) -> bool:
        """Whether the spec, and not a rule, made the column a feature of its kind."""
        return j in self._listed["categorical"] or self.kinds[j][0] != self.kinds[j][1]

    def _kind(self, j: int) -> tuple[str, str | None]:
        named, column = self._listed, self.table.columns[j]
        if j in (self.target, self.weight):
            return "target" if j == self.target else "weight", None
        if j in named["drop"] or (named["columns"] and j not in named["columns"]):
            return "dropped", None
        if j in named["categorical"] or j in named["numeric"]:
            kind = "category" if j in named["categorical"] else "number"
            return kind, kind
        kind = kind_of(self.table, j, self.spelling)
        if kind in ("number", "category"):
            return kind, kind
        if kind in ("empty", "unreadable") or j not in named["keep"] | named["columns"]:
            return kind, None
        if kind == "date":
            return kind, kind
        holds_numbers = column.declared != "text" and content_of(column, self.spelling) == "number"
        return kind, "number" if holds_numbers else "category"

    @property
    def target_is_categorical(self) -> bool:
        """The spec or the format says that the target's values are classes."""
        assert self.target is not None
        return (
            self.target in self._listed["categorical"]
            or self.table.columns[self.target].declared == "category"
        )
