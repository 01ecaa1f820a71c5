"""A run's problem as its suite wrote it, and the Python that reads its data and fits a model to them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from logitbench.results import Results

_LINE = 68  # leaves room in a terminal for the indent and for `model = `
_LONGEST_LIST = 8
_STRENGTH = re.compile(r" (C|alpha|alpha_ratio)=([-+.\de]+)")
_LISTED_PATH = re.compile(r" path of \d+ (alphas|Cs) from (\S+)")
_DEFAULT_PATH = re.compile(r" path of (\d+)(?: down to ([-+.\de]+))?")

# A data set's keys: those that only a benchmark needs, those of TableEncoder, and those that it lacks.
_FOR_THE_BENCHMARK = ("name", "path", "test_path", "test_size")
_FOR_THE_ENCODER = ("standardize", "drop_first", "impute", "fold_case")
_BEYOND_THE_ENCODER = (
    "weight",
    "polynomial",
    "tfidf",
    "scale",
    "storage",
    "keep",
    "categorical",
    "numeric",
    "columns",
)


def call(function: str, keys: dict[str, str], *positional: str) -> str:
    """A call with those arguments, each on a line of its own if one line would be too long."""
    arguments = [*positional, *(f"{key}={value}" for key, value in keys.items())]
    one_line = f"{function}({', '.join(arguments)})"
    if len(one_line) <= _LINE and "\n" not in one_line:
        return one_line
    lines = [line for argument in arguments for line in f"{argument},".split("\n")]
    return "\n".join([f"{function}(", *(f"    {line}" for line in lines), ")"])


@dataclass(frozen=True)
class Job:
    task: str
    penalty: str
    l1_ratio: float
    strength: dict[str, str]  # our estimator's arguments, such as {"C": "1"}
    alphas: np.ndarray  # those that were solved; a single fit has one
    folds: int
    n_classes: int
    fit_intercept: bool
    is_ovr: bool
    settings: dict[str, Any]  # the data set's keys in the suite
    is_table: bool

    @property
    def is_pipeline(self) -> bool:
        """Whether TableEncoder can make the benchmark's matrix from the raw table."""
        has_listed_weights = isinstance(self.settings.get("class_weight"), dict)  # keyed by labels as text
        is_plain = not has_listed_weights and not self.settings.keys() & set(_BEYOND_THE_ENCODER)
        return "path" in self.settings and self.is_table and is_plain

    @property
    def is_weighted(self) -> bool:
        """Whether the script has a `weights` to pass to `fit`."""
        has_weights = "weight" in self.settings or "class_weight" in self.settings
        return "path" in self.settings and has_weights and not self.is_pipeline

    @property
    def class_weight(self) -> Any:
        return None if self.is_weighted else self.settings.get("class_weight")

    @property
    def alpha(self) -> str:
        if self.penalty == "none":
            return "0.0"
        if "C" in self.strength:
            return f"1 / ({self.strength['C']} * {self._total_weight})"
        return self.strength.get("alpha", f"{self.alphas[0]:.6g}")

    @property
    def C(self) -> str:
        if self.penalty == "none":
            return "float('inf')"
        return self.strength.get("C") or f"1 / ({self.alpha} * {self._total_weight})"

    @property
    def Cs(self) -> str:
        as_array = self.grid if self.grid.startswith("np.") else f"np.array({self.grid})"
        return self.strength.get("Cs") or f"1 / ({self._total_weight} * {as_array})"

    @property
    def _total_weight(self) -> str:
        return "weights.sum()" if self.is_weighted else "len(y)"

    @property
    def grid(self) -> str:
        return _literal(self.alphas)

    @property
    def shared_keys(self) -> dict[str, str]:
        """The arguments that have the same name in our estimator and in scikit-learn's."""
        keys = {} if self.fit_intercept else {"fit_intercept": "False"}
        return keys | ({"class_weight": repr(self.class_weight)} if self.class_weight else {})

    @property
    def whose_rows(self) -> str:
        return f"your {'standardised ' if self.settings.get('standardize') else ''}rows"

    def script(self, imports: list[str], model: str, needs_numbers: bool = False) -> str:
        """Reads the data, and fits the estimator `model`. With `needs_numbers`, the labels become 0 and 1."""
        if self.is_pipeline:
            imports = [*imports, "from sklearn.pipeline import make_pipeline"]
            model = call("make_pipeline", {}, self._encoder(), model)
        fit = "model.fit(X, y, sample_weight=weights)" if self.is_weighted else "model.fit(X, y)"
        return _joined(imports, [*self._reading(needs_numbers), f"model = {model}", fit])

    def script_on_matrix(self, imports: list[str], lines: list[str], needs_numbers: bool = False) -> str:
        """Reads and encodes the data, for `lines` that are no estimator and so cannot be in a pipeline."""
        encoding = (
            [f"encoder = {self._encoder()}", "X = encoder.fit_transform(X)"] if self.is_pipeline else []
        )
        return _joined(imports, [*self._reading(needs_numbers), *encoding, *lines])

    def _reading(self, needs_numbers: bool) -> list[str]:
        if "path" not in self.settings:
            return [
                f"# X holds {self.whose_rows}, and y their labels{' as 0 or 1' if needs_numbers else ''}."
            ]
        path = repr(self.settings["path"])
        if self.is_pipeline:
            keys = self._keys_but(*_FOR_THE_BENCHMARK, *_FOR_THE_ENCODER, "class_weight")
            numbering = ["y, classes = y.factorize(sort=True)"] if needs_numbers else []
            return [f"X, y = {call('lb.read_table', keys, path)}", *numbering]
        reading = call("lb.read_data", self._keys_but(*_FOR_THE_BENCHMARK) | {"test_size": "0"}, path)
        return [
            f"data = {reading}",
            "X, y = data.X, data.y  # data.encode makes the X of new rows",
            *(["weights = data.sample_weight"] if self.is_weighted else []),
        ]

    def _keys_but(self, *unwanted: str) -> dict[str, str]:
        return {key: repr(value) for key, value in self.settings.items() if key not in unwanted}

    def _encoder(self) -> str:
        keys = {
            key: repr(self.settings[key]) for key in (*_FOR_THE_ENCODER, "missing") if key in self.settings
        }
        return call("lb.TableEncoder", keys)


def _joined(imports: list[str], body: list[str]) -> str:
    code = "\n".join(body)
    modules = {"np.": "import numpy as np", "lb.": "import logitbench as lb"}
    needed = [line for prefix, line in modules.items() if prefix in code]
    return "\n".join([*needed, *imports, "", code])


def _literal(values: np.ndarray) -> str:
    evenly = np.geomspace(values[0], values[-1], len(values))
    if len(values) > _LONGEST_LIST and np.allclose(values, evenly, rtol=1e-5, atol=0):
        return f"np.geomspace({values[0]:.6g}, {values[-1]:.6g}, {len(values)})"
    return f"[{', '.join(f'{value:.6g}' for value in values)}]"


def _strength(words: str, alphas: np.ndarray) -> dict[str, str]:
    """A problem's label spells out its strength as the suite gave it."""
    if listed := _LISTED_PATH.search(words):
        is_Cs = listed[1] == "Cs"
        return {listed[1]: _literal(float(listed[2]) * alphas[0] / alphas if is_Cs else alphas)}
    if default := _DEFAULT_PATH.search(words):
        return {"n_alphas": default[1]} | ({"min_ratio": default[2]} if default[2] else {})
    written = _STRENGTH.search(words)
    return {written[1]: written[2]} if written else {"alpha": f"{alphas[0]:.12g}"}


def job_of(results: Results, run: Any) -> Job:
    alphas = results.paths[run.problem].alphas if run.problem in results.paths else np.array([run.alpha])
    about = results.run["datasets"].get(run.dataset, {})
    return Job(
        task=run.task,
        penalty=run.penalty,
        l1_ratio=run.l1_ratio,
        strength={} if run.penalty == "none" else _strength(run.problem.removeprefix(run.dataset), alphas),
        alphas=alphas,
        folds=int(run.folds) if run.task == "cv" else 0,
        n_classes=int(run.n_classes),
        fit_intercept=run.fit_intercept,
        is_ovr=run.multiclass == "ovr",
        settings=about.get("settings", {}),
        is_table=about.get("is_table", False),
    )
