"""What a suite says about one data set. Importing this loads nothing heavier than pydantic."""

from collections.abc import Mapping
from math import inf
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    StrictInt,
    ValidationError,
    model_validator,
)

from logitbench.errors import InputError
from logitbench.hooks import Data

Format = Literal["csv", "xlsx", "parquet", "feather", "stata", "sas", "arff", "libsvm", "npz"]
PACKED_ENDINGS = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz")
DEFAULT_TEST_SIZE = 0.25
MAX_DEGREE = 50

# A column is given by its name or by its number, counted from 1; -1 is the last.
Column = StrictInt | str


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


Columns = Annotated[tuple[Column, ...], BeforeValidator(_listed)]


def _checked_class_weight(value: Any) -> Any:
    """Classes are named by text, which is all that a suite file or run.json can hold as a key."""
    if value is None or value == "balanced":
        return value
    if isinstance(value, Mapping) and all(isinstance(w, Real) and 0 < float(w) < inf for w in value.values()):
        return {str(name): float(weight) for name, weight in value.items()}
    raise ValueError("give `balanced`, or a weight above 0 for each class, as in {yes: 5, no: 1}")


ClassWeight = Annotated[Literal["balanced"] | dict[str, float] | None, BeforeValidator(_checked_class_weight)]

# The keys whose value is a list by nature. Under any other key a list makes a grid.
LIST_VALUED = frozenset({"columns", "drop", "keep", "categorical", "numeric", "missing"})


class DatasetSpec(BaseModel):
    """One data set, after grids are expanded. A key left at None is decided from the data."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=False)

    # Where the rows come from: a file, or arrays, or else the source called `name`.
    name: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    path: Path | None = None
    test_path: Path | None = None
    data: InstanceOf[Data] | None = Field(default=None, exclude=True, repr=False)
    options: dict[str, Any] = {}

    # How a file is read.
    member: str | None = None
    test_member: str | None = None
    format: Format | None = None
    encoding: str | None = None
    delimiter: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    decimal: Literal[".", ","] | None = None
    skip_rows: Annotated[int, Field(ge=0)] | None = None
    header: bool | None = None
    header_rows: Annotated[int, Field(ge=1)] | None = None
    backslash_escapes: bool | None = None
    sheet: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    missing: (
        Annotated[tuple[Annotated[str, Field(coerce_numbers_to_str=True)], ...], BeforeValidator(_listed)]
        | None
    ) = None
    zero_based: bool | None = None

    # What each column is for.
    target: Column | None = None
    weight: Column | None = None
    columns: Columns = ()
    drop: Columns = ()
    keep: Columns = ()
    categorical: Columns = ()
    numeric: Columns = ()

    # How the matrix is made.
    impute: Literal["median", "mean", "zero", "error"] = "median"
    fold_case: bool = True
    drop_first: bool = False
    tfidf: bool = False
    polynomial: Annotated[int, Field(ge=1, le=MAX_DEGREE)] = 1
    storage: Literal["dense", "sparse"] | None = None
    standardize: bool = False
    scale: Annotated[float, Field(gt=0)] = 1.0
    test_size: Annotated[float, Field(ge=0, lt=1)] = DEFAULT_TEST_SIZE
    class_weight: ClassWeight = None
    max_classes: Annotated[int, Field(ge=2)] = 2000

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if self.path is None and self.data is None and self.name is None:
            raise ValueError("a data set needs a name or a path")
        if self.path is not None and self.data is not None:
            raise ValueError("give a path or X and y, not both")
        if self.options and not self.is_named_source:
            raise ValueError(f"unknown key {next(iter(self.options))!r}")
        if self.test_path is not None and self.path is None:
            raise ValueError("test_path needs a path")
        if self.test_path is not None and self.test_size != DEFAULT_TEST_SIZE:
            raise ValueError("give test_path or test_size, not both")
        return self

    @property
    def is_named_source(self) -> bool:
        return self.path is None and self.data is None

    @property
    def title(self) -> str:
        """The name, or else the file's name less its endings."""
        if self.name or self.path is None:
            return self.name or "data"
        path = self.path
        while path.suffix.lower() in PACKED_ENDINGS:
            path = path.with_suffix("")
        return path.stem if path.suffix.lower() in SUFFIXES else path.name

    def is_stored_sparse(self, *, by_default: bool) -> bool:
        if self.storage:
            return self.storage == "sparse"
        return by_default and self.polynomial == 1

    def settings(self) -> dict[str, Any]:
        """The keys that differ from their defaults, as a suite would write them."""
        given = self.model_dump(mode="json", exclude_defaults=True)
        options = given.pop("options", {})
        return {**given, **options}

    @property
    def label(self) -> str:
        """The title with whatever shapes the problem, so that the points of a grid differ."""
        shown = {key: value for key, value in self.settings().items() if key not in _NOT_IN_LABEL}
        return _labelled(self.title, shown)

    def label_among(self, others: "list[DatasetSpec]") -> str:
        """The title with only those keys that tell this data set from its namesakes in `others`."""
        twins = [other.settings() for other in others if other.title == self.title]
        shown = {k: v for k, v in self.settings().items() if any(twin.get(k) != v for twin in twins)}
        return _labelled(self.title, shown)


SUFFIXES: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "csv",
    ".tab": "csv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".feather": "feather",
    ".arrow": "feather",
    ".dta": "stata",
    ".sas7bdat": "sas",
    ".xpt": "sas",
    ".xlsb": "xlsx",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".xls": "xlsx",
    ".ods": "xlsx",
    ".svm": "libsvm",
    ".libsvm": "libsvm",
    ".svmlight": "libsvm",
    ".arff": "arff",
    ".npz": "npz",
}
_NOT_IN_LABEL = {"name", "path", "test_path"}


def checked_spec(**keys: Any) -> DatasetSpec:
    try:
        return DatasetSpec(**keys)
    except ValidationError as error:
        fault = error.errors()[0]
        message = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"{fault['loc'][0]}: {message}" if fault["loc"] else message) from None


def _labelled(title: str, settings: dict[str, Any]) -> str:
    def written(key: str, value: Any) -> str:
        if value is True:
            return key
        if isinstance(value, dict):
            value = [f"{name}:{part}" for name, part in value.items()]
        return f"{key}={'+'.join(map(str, value)) if isinstance(value, list) else value}"

    return f"{title}({', '.join(written(*pair) for pair in settings.items())})" if settings else title
