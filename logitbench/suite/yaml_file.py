"""Reads YAML 1.2 into items that know their lines. No tag builds an object, so reading runs no code."""

import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer, MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import ReaderError

from logitbench.datasets.decoding import decoded
from logitbench.errors import InputError
from logitbench.suite.document import Item

MAX_BYTES = 1_000_000  # both as saved and with every alias written out
MAX_DEPTH = 20
MAX_VALUES = 25_000  # as saved; these, and not the bytes, are what takes time to parse

_TAG = "tag:yaml.org,2002:"
_TYPED = {_TAG + kind for kind in ("int", "float", "bool", "null")}
_UNTYPED = {_TAG + kind for kind in ("str", "timestamp", "value", "map", "seq")}
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep, which is the limit"
_COMMAS = "write numbers with no comma, as in 0.5 and 10000, and put a space after each comma of a list"
# A tab that indents is an error, and a quoted one is a delimiter. Any other is a space, which ruamel denies.
_LOOSE_TAB = re.compile(r"""^[ \t]*+(?=[^\s#])|['"]\t['"]|(\t)""", re.MULTILINE)


def read_yaml(path: Path) -> Item:
    text = _text_of(path)
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth, yaml.Composer = MAX_DEPTH, _CountingComposer
    try:
        root = yaml.compose(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except MaxDepthExceededError as error:
        raise InputError(f"{path}, line {error.problem_mark.line + 1}: {_TOO_DEEP}") from None
    except MarkedYAMLError as error:
        raise InputError(f"{path}, line {error.problem_mark.line + 1}: {_explained(error, text)}") from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: YAML does not allow {chr(error.character)!r}") from None
    if root is None:
        raise InputError(f"{path}: the suite is empty; it needs at least `datasets`")
    return _Builder(path, text, yaml, root).build(root).item


class _CountingComposer(Composer):
    values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.values += 1
        if self.values > MAX_VALUES:
            raise InputError(f"it has more than {MAX_VALUES:,} values, which is the limit for a suite")
        return super().compose_node(parent, index)


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: it is larger than {MAX_BYTES:,} bytes, which is the limit for a suite")
    if (text := decoded(content)) is None:
        raise InputError(f"{path}: cannot read it as text; save it as UTF-8")
    lines = re.sub(r"\r\n?", "\n", str(text)).replace("\N{NO-BREAK SPACE}", " ")
    return _LOOSE_TAB.sub(lambda match: " " if match[1] else match[0], lines)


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

    def __init__(self, path: Path, text: str, yaml: YAML, root: Node) -> None:
        self.path, self.text, self.root = path, text, root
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
            return _Built(Item(self._scalar(node), self._at(node).place, node.value), len(node.value) + 1, [])
        return self._mapping(node) if isinstance(node, MappingNode) else self._list(node)

    def _list(self, node: Node) -> _Built:
        parts = [self.build(member) for member in node.value]
        if any(map(_is_blank, node.value)):
            self._at(node).fail("this list has a `-` with nothing after it")
        if all(isinstance(part.item.value, int | float) for part in parts):
            written = re.sub("#.*", "", self.text[node.start_mark.index : node.end_mark.index])
            groups = re.split(r",\s+", written.strip("[] \n"))
            one_number = r"\d+,\d+|\d{1,3}(,\d{3})+"
            for group in groups:  # [1,2] is two numbers, but [10,000] and [0,1, 0,5] were not meant so
                if re.search(r"\d,0\d\d\b", group) or (len(groups) > 1 and re.fullmatch(one_number, group)):
                    self._at(node).fail(f"{group[:40]} could be one number or more; {_COMMAS}")
        return _Built(self._at(node, [part.item for part in parts]), 1, parts)

    def _scalar(self, node: ScalarNode) -> object:
        if node.value == "None" and not node.style:
            return None
        try:
            return self.constructor.construct_object(node) if node.tag in _TYPED else node.value
        except (ValueError, KeyError, IndexError):
            self._at(node).fail(f"cannot read {node.value[:40]!r} as {str(node.tag).removeprefix(_TAG)}")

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
            elif not _is_blank(value_node):
                own[key] = Item(item.value, self._at(key_node).place, item.text)
            elif node is not self.root or node.flow_style:  # an emptied section or setting keeps its default
                hint = _COMMAS if key.isdigit() else "write `key: value`, with a space after the colon"
                self._at(key_node).fail(f"the key {key!r} has no value; {hint}")
        return _Built(self._at(node, merged | own), 1 + sum(map(len, seen)), parts)


def _is_blank(node: Node) -> bool:
    return node.tag == _TAG + "null" and not node.value


def _merged(sources: Item) -> dict[str, Item]:
    fields: dict[str, Item] = {}
    for source in reversed(sources.choices()):  # the first source wins
        if not source.is_mapping:
            source.fail("<< merges mappings only")
        fields |= source.fields()
    return fields
