"""What became of each column of a table, as a report for each and as sentences."""

from collections import defaultdict

from logitbench.datasets.features import ColumnReport, Feature
from logitbench.datasets.labels import Labels
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.roles import Roles
from logitbench.wording import counted, listed, quoted

_MOST_NAMED = 20  # columns in one sentence
_TREATMENTS = {"target": "", "weight": "sample weights"}


class Account:
    def __init__(self, roles: Roles, spec: DatasetSpec) -> None:
        self.reports: list[ColumnReport] = []
        self._fill = "0" if spec.impute == "zero" else f"the training {spec.impute}"
        self._columns_by_action: dict[str, list[str]] = defaultdict(list)
        self._spelling_notes: list[str] = []
        for name, (kind, use) in zip(roles.table.names, roles.kinds, strict=True):
            self.reports.append(ColumnReport(name, kind, 0, "" if use else _TREATMENTS.get(kind, "left out")))
            if kind == "weight":
                self._did("Took sample weights from", name)
            elif kind == "dropped":
                self._did("Left out, as asked,", name)
            elif kind != "target" and not use:
                self._did("Left out", name, kind)

    def add_levels(self, feature: Feature, seen: Labels) -> None:
        self._did("One-hot coded", feature.name, counted(len(feature.levels), "level"))
        if feature.reference is not None:
            reference = quoted(feature.levels[feature.reference])
            self._did("Gave no column to the reference level of", feature.name, reference)
        if seen.gap_words:
            self._did(
                "Made a level of the missing values in", feature.name, listed(map(quoted, seen.gap_words))
            )
        self._spelling_notes += seen.spelling_notes(quoted(feature.name))

    def add_feature(self, j: int, feature: Feature, gaps: int) -> None:
        steps = []
        if feature.kind == "category":
            steps.append(f"one-hot, {counted(len(feature.levels), 'level')}")
        elif feature.kind == "date":
            steps.append("days since 1970")
            self._did("Took days since 1970 from", feature.name)
        if gaps and feature.kind != "category":
            steps.append(f"filled with {feature.fill:g}")
            self._did(f"Put {self._fill} in place of the missing values in", feature.name, f"{gaps:,}")
        self.reports[j] = ColumnReport(feature.name, self.reports[j].kind, gaps, ", ".join(steps))

    @property
    def notes(self) -> list[str]:
        actions = [
            f"{action} {listed(names, _MOST_NAMED)}." for action, names in self._columns_by_action.items()
        ]
        return [*actions, *self._spelling_notes]

    def _did(self, action: str, name: str, detail: str = "") -> None:
        self._columns_by_action[action].append(f"{quoted(name)} ({detail})" if detail else quoted(name))
