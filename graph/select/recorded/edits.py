"""Where the edits to one Python file enter the graph."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from gitrag.graph.resolve.python.modules import stem_of
from gitrag.graph.select.python import third_party
from gitrag.graph.select.python.nodes import Node
from gitrag.graph.select.recorded.code import Code
from gitrag.graph.select.recorded.nodes import (
    Annotations,
    Behaviour,
    Creation,
    Docstring,
    Effect,
    Import,
    Signature,
    Tests,
    Value,
)
from gitrag.index.languages.python.elements import Element, Elements
from gitrag.index.languages.python.usage import facts
from gitrag.index.paths import folder_of, is_under, name_of


class Seed(NamedTuple):
    node: Node
    path: str  # of the changed file
    name: str = ""  # of the changed symbol
    line: int = 1
    doubt: str = ""  # why this is wider than the change itself

    @property
    def origin(self) -> str:
        is_named = self.name and not self.name.rpartition(".")[2].startswith(("<", "*"))
        return f"{self.path}::{self.name}" if is_named else self.path


def seeds_of_module(code: Code, path: str) -> Iterator[Seed]:
    """For a file that ran. If it is gone or can no longer be parsed, all that it had counts as removed."""
    old, new = code.old[path].by_name, code.new(path).by_name
    is_recompiled = any(_head(old, name) != _head(new, name) for name in ("", "*"))
    first_at_line = code.old[path].names_by_line()
    for name in dict.fromkeys([*new, *old]):
        was, now = old.get(name), new.get(name)
        line = next((one.spans[0][0] for one in (now, was) if one and one.spans), 1)
        nodes: list[Node] = (
            [Creation(path, name)] if is_recompiled and name else list(_changes(path, name, old, new))
        )
        if nodes and was and was.spans and first_at_line[was.spans[0][0]] != name:
            nodes.append(Behaviour(path, first_at_line[was.spans[0][0]]))  # the recording knows only lines
        yield from (Seed(node, path, name, line) for node in nodes)
    if list(old) != list(new):
        yield Seed(Import(path), path)
        yield from (Seed(Creation(path, name), path, name) for name in _reordered(code, path, old, new))
    if _head(old, "__all__") != _head(new, "__all__") or _head(old, "*") != _head(new, "*"):
        yield from (Seed(Value(path, name), path) for name in _exported_differently(code, path))
    if _imports(old) != _imports(new):
        yield from (Seed(node, path) for node in _effects_of_imports(code, path))


def _head(elements: dict[str, Element], name: str) -> str | None:
    return elements[name].head if name in elements else None


def _imports(elements: dict[str, Element]) -> dict[str, str]:
    return {name: element.head for name, element in elements.items() if element.kind == "import"}


def _changes(path: str, name: str, old: dict[str, Element], new: dict[str, Element]) -> Iterator[Node]:
    was, now, owner = old.get(name), new.get(name), name.rpartition(".")[0]
    is_nested = all(one.kind == "nested function" for one in (was, now) if one)
    if was is None or now is None or was.head != now.head:
        # A nested function's head is part of the body around it, and a new class brings its members along.
        if not is_nested and name and (not owner or (owner in old and owner in new)):
            yield Creation(path, name)
        return
    if was.signature != now.signature and not is_nested:
        yield Signature(path, name)
    elif was.annotations != now.annotations and not is_nested:
        yield Annotations(path, name)
    if was.body != now.body:
        yield Behaviour(path, name)
        if name.endswith(".__del__"):  # it may run long after the test that made the object
            yield Creation(path, name)
    if was.docstring != now.docstring and not is_nested:
        yield Docstring(path, name)


def _reordered(code: Code, path: str, old: dict[str, Element], new: dict[str, Element]) -> Iterator[str]:
    """Routes are tried in order, and fields are passed in order. A plain function may stand anywhere."""

    def order_matters(name: str) -> bool:
        if name not in old or name not in new or new[name].kind in ("import", "nested function"):
            return False
        element = new[name]
        return element.kind != "function" or element.is_decorated

    before, after = list(filter(order_matters, old)), list(filter(order_matters, new))
    if before != after:
        staying = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        in_place = {name for start, _, size in staying for name in before[start : start + size]}
        yield from (name for name in before if name not in in_place)


def _exported_differently(code: Code, path: str) -> list[str]:
    """The names that `import *` may bring into this module, or take from it, on one side only."""
    file = code.files[path]
    old, new = (
        {text for one in side.definitions if one.name == "__all__" for text in one.at_import.strings}
        for side in (file.earlier, file.current)
    )
    names = old ^ new if old and new else {*file.named, *file.bindings}
    for item in set(file.earlier.imports) ^ set(file.current.imports):
        for source in _files_of(code, path, item) if item.name == "*" else ():
            names.update(code.files[source].named, code.files[source].bindings)
    return sorted(name for name in names if name.isidentifier())


def _files_of(code: Code, path: str, item: facts.Import) -> list[str]:
    table = code.names.table
    own = [source for stem in code.names.imported(path, item) for source in table.files.get(stem, ())]
    return [*own, *(parent for source in own for parent in table.parents(source))]


def _effects_of_imports(code: Code, path: str) -> Iterator[Node]:
    """An import also runs a module, which may register what it defines."""
    file = code.files[path]
    added = [item for item in file.current.imports if item not in file.earlier.imports]
    removed = [item for item in file.earlier.imports if item not in file.current.imports]
    sources = [source for item in added for source in _files_of(code, path, item) if source not in code.paths]
    for source in sources:  # and the modules that those bring in
        found = (other for item in code.files[source].imports for other in _files_of(code, source, item))
        sources += [
            other for other in dict.fromkeys(found) if other not in code.paths and other not in sources
        ]
    for item in (item for item in (*added, *removed) if _is_for_effect(code, path, item)):
        sources += [one for one in _files_of(code, path, item) if one not in code.recording.imported_at_start]
        if not item.name and code.names.is_external(path, item) and third_party.is_unknown(item.module):
            yield Tests("")
    sources += [one for item in removed for one in _files_of(code, path, item) if _has_no_importer(code, one)]
    for source in dict.fromkeys(sources):
        yield from (Effect(source, one.name) for one in code.files[source].definitions)


def _is_for_effect(code: Code, path: str, item: facts.Import) -> bool:
    reads = (read for one in code.files[path].definitions for uses in one.uses for read in uses.reads)
    return not any(read.partition(".")[0] == item.bound for read in reads)


def _has_no_importer(code: Code, source: str) -> bool:
    """Whether a module may now be imported later than it was, or never."""
    viewers = code.files.viewers(stem_of(source))
    others = [path for path in viewers if path in code.paths and path != source]
    if name_of(source) == "__init__.py" and any(is_under(path, folder_of(source)) for path in others):
        return False
    code.files.parse(others)
    return not any(
        source in _files_of(code, path, item) for path in others for item in code.files[path].current.imports
    )


def moved_down_or_up(old: Elements, new: Elements) -> list[str]:
    """The functions that are now on other lines."""
    return [
        name
        for name, element in old.by_name.items()
        if "function" in element.kind and name in new.by_name and new.by_name[name].spans != element.spans
    ]
