"""Reads YAML 1.2 into items that know their lines. No tag builds an object, so reading runs no code."""

from pathlib import Path

from charset_normalizer import from_bytes
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import ReaderError

from logitbench.errors import InputError
from logitbench.suite.document import Item

MAX_BYTES = 1_000_000  # both as saved and with every alias written out
MAX_DEPTH = 20

_TAG = "tag:yaml.org,2002:"
_TYPED = {_TAG + kind for kind in ("int", "float", "bool", "null")}
_UNTYPED = {_TAG + kind for kind in ("str", "timestamp", "value", "map", "seq")}
_TEXT_KEYS = {"name", "path", "test_path", "sheet"}  # `name: 1.10` is not the number 1.1


def read_yaml(path: Path) -> Item:
    text = _text_of(path)
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH
    try:
        root = yaml.compose(text)
    except MaxDepthExceededError as error:
        raise InputError(f"{path}, line {error.problem_mark.line + 1}: {_TOO_DEEP}") from None
    except MarkedYAMLError as error:
        raise InputError(f"{path}, line {error.problem_mark.line + 1}: {_explained(error, text)}") from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: YAML does not allow {chr(error.character)!r}") from None
    if root is None:
        raise InputError(f"{path}: the suite is empty; it needs at least `datasets`")
    builder = _Builder(path, yaml)
    return builder.build(root).item


_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep, which is the limit"


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: it is larger than {MAX_BYTES:,} bytes, which is the limit for a suite")
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise InputError(f"{path}: it is not a text file, so it is not a suite")
    return str(text)


def _explained(error: MarkedYAMLError, text: str) -> str:
    if text[error.problem_mark.index : error.problem_mark.index + 1] == "\t":
        return "YAML does not allow a tab here; use spaces"
    if error.context and error.context_mark:
        return f"not valid YAML: {error.context} (line {error.context_mark.line + 1}), {error.problem}"
    return f"not valid YAML: {error.problem}"


class _Built:
    """An item, with the size and depth that it would have if its aliases were written out."""

    def __init__(self, item: Item, own_size: int, parts: list["_Built"]) -> None:
        self.item = item
        self.size: int = own_size + sum(part.size for part in parts)
        self.depth: int = 1 + max((part.depth for part in parts), default=0)
        if self.size > MAX_BYTES:
            item.fail(f"its aliases expand to more than {MAX_BYTES:,} bytes, which is the limit for a suite")
        if self.depth > MAX_DEPTH:
            item.fail(_TOO_DEEP)


class _Builder:
    """Builds each node once, however many aliases point to it."""

    def __init__(self, path: Path, yaml: YAML) -> None:
        self.path = path
        self.constructor = yaml.constructor
        self.built: dict[int, _Built | None] = {}

    def build(self, node: Node) -> _Built:
        if id(node) not in self.built:
            self.built[id(node)] = None
            self.built[id(node)] = self._build(node)
        return self.built[id(node)] or self._at(node).fail("an alias refers to something that contains it")

    def _at(self, node: Node, value: object = None) -> Item:
        return Item(value, f"{self.path}, line {node.start_mark.line + 1}")

    def _build(self, node: Node) -> _Built:
        if node.tag not in _TYPED | _UNTYPED:
            self._at(node).fail(f"a suite is plain data, and takes no tag such as {node.tag}")
        if isinstance(node, ScalarNode):
            return _Built(self._at(node, self._scalar(node)), len(node.value) + 1, [])
        if isinstance(node, MappingNode):
            return self._mapping(node)
        parts = [self.build(member) for member in node.value]
        return _Built(self._at(node, [part.item for part in parts]), 1, parts)

    def _scalar(self, node: ScalarNode) -> object:
        try:
            return self.constructor.construct_object(node) if node.tag in _TYPED else node.value
        except (ValueError, KeyError, IndexError):
            self._at(node).fail(f"cannot read {node.value[:40]!r} as {node.tag.removeprefix(_TAG)}")

    def _mapping(self, node: MappingNode) -> _Built:
        seen: dict[str, Node] = {}
        own: dict[str, Item] = {}
        merged: dict[str, Item] = {}
        parts = []
        for key_node, value_node in node.value:
            if not isinstance(key_node, ScalarNode):
                self._at(key_node).fail("a key must be a single word")
            key = key_node.value
            if key in seen:
                first = seen[key].start_mark.line + 1
                self._at(key_node).fail(f"the key {key!r} is given twice: a duplicate of line {first}")
            seen[key] = key_node
            parts.append(self.build(value_node))
            item = parts[-1].item
            if key == "<<":
                merged = _merged(item)
            elif key in _TEXT_KEYS and isinstance(item.value, int | float):
                own[key] = self._at(key_node, value_node.value)
            elif item.value is not None or value_node.value:  # a key with nothing after it keeps its default
                own[key] = self._at(key_node, item.value)
        return _Built(self._at(node, merged | own), 1 + sum(map(len, seen)), parts)


def _merged(sources: Item) -> dict[str, Item]:
    fields: dict[str, Item] = {}
    for source in reversed(sources.choices()):  # the first source wins
        if not source.is_mapping:
            source.fail("<< merges mappings only")
        fields |= source.fields()
    return fields
