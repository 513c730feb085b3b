"""References in Python that certainly fail, and calls whose callee is certain."""

import sys
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain

from gitrag.graph.resolve.interface import ResolvedCall, Unresolved
from gitrag.graph.resolve.python.evaluation import Access, Evaluator
from gitrag.graph.resolve.python.files import File
from gitrag.graph.resolve.python.modules import stem_of
from gitrag.graph.resolve.python.values import (
    FUNCTIONS,
    INSTANCES,
    LIBRARY,
    MISSING,
    MODULE,
    NEW,
    OWN,
    PARENT,
    SYMBOL,
    Value,
)
from gitrag.index.languages.python.model import CLS, GLOBALS, IMPORTED, LOCAL, How, Import, Use
from gitrag.index.paths import joined
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.snapshots.words import files_with

# Bases and decorators that give a class no attribute that code is likely to name.
_EMPTY_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol")
_PLAIN_DECORATORS = ("dataclass", "final", "total_ordering", "runtime_checkable")
_MODULE_ATTRIBUTES = ("__name__", "__doc__", "__file__", "__path__", "__package__", "__spec__", "__loader__")
_HOOKS = ("__getattr__", "__getattribute__", "__init_subclass__")


def _uses(file: File, inside: int | None = None) -> Iterator[Use]:
    """Those of a file, or of the members of one of its classes."""
    for symbol, uses in zip(file.symbols, file.bodies().uses, strict=True):
        if inside is None or symbol.parent == inside:
            yield from uses


def _may_set_any_field(use: Use) -> bool:
    return "setattr" in use.access or "__dict__" in use.access


class PythonChecker:
    def __init__(self, snapshot: Snapshot, evaluator: Evaluator) -> None:
        self._snapshot, self._follow = snapshot, evaluator.follow
        self._files, self._names, self._classes = evaluator.files, evaluator.names, evaluator.classes
        self._subclasses, self._is_stored = cache(self._find_subclasses), cache(self._find_store)
        self._is_closed = cache(self._has_only_written_members)

    def names(self, path: str) -> set[tuple[str, str]]:
        file = self._files[path]
        signed = zip(file.symbols, file.signatures, strict=True)
        fields = {
            (f"field of {symbol.name}", name) for symbol, signature in signed for name in signature.fields
        }
        return fields | {("binding", name) for name in (*file.names, *self._names.starred(file))}

    def unresolved(self, path: str, words: set[str]) -> Iterator[Unresolved]:
        file = self._files[path]
        bodies = file.bodies()
        for item, line in zip(file.imports, bodies.import_lines, strict=True):
            yield from self._import(file, item, line)
        known: dict[str, Access] = {}
        meanings: dict[tuple[int, str], list[list[tuple[str, ...]]]] = {}
        for use in chain.from_iterable(bodies.uses):
            names = use.access.split(".")
            if words.isdisjoint(names):
                continue
            for length, name in enumerate(names[:-1] if use.how in (How.STORE, How.PROBE) else names, 1):
                # A string in an annotation may be a value, as in `Annotated[int, "metres"]`.
                is_name = use.how != How.ANNOTATION or name[:1].isupper()
                if name in words and is_name and LOCAL not in names[length:]:
                    step = self._follow(file, ".".join(names[:length]), known)
                    scopes = self._global_scopes(file, step) if length == 1 else self._member_scopes(step)
                    for line in use.lines:
                        meanings.setdefault((line, name), []).append(scopes)
        # A variable that is assigned twice has a use for each value, and one that fits is enough.
        yield from (Unresolved(*place, each[0]) for place, each in meanings.items() if all(each))

    def _import(self, file: File, item: Import, line: int) -> Iterator[Unresolved]:
        modules = self._names.source(file, item)
        if len(modules) != 1 or modules[0].guessed:
            return
        module = modules[0]
        is_absent = module.kind == MISSING and f"{module.place}.pyx" not in self._snapshot.files
        if is_absent or (
            module.kind == LIBRARY and item.module.partition(".")[0] not in sys.stdlib_module_names
        ):
            yield Unresolved(
                line, item.module, [("importer", file.path)], is_import=True, may_be_installed=True
            )
        elif module.kind == MODULE and item.name not in ("", "*") and self._lacks(module, item.name):
            # A package may have a submodule that is compiled or generated.
            is_package = module.place in self._names.modules.folders
            yield Unresolved(
                line, item.name, [("module", module.place)], is_import=True, never_valid=not is_package
            )

    def _lacks(self, module: Value, name: str) -> bool:
        """Where a module passes on a name that is missing further back, only that import is at fault."""
        if self._names.attribute(module, name) != (Value(MISSING, f"{module.place}::{name}"),):
            return False
        file = self._names.module_file(module.place)
        is_compiled = f"{joined(module.place, name)}.pyx" in self._snapshot.files
        return not (is_compiled or name in _MODULE_ATTRIBUTES) and (
            file is None or ("__getattr__" not in file.names and self._has_only_written_names(file))
        )

    def _has_only_written_names(self, file: File) -> bool:
        pending = [file]
        for source in pending:
            if source.opaque or any(use.access.partition(".")[0] == GLOBALS for use in _uses(source)):
                return False
            for module in (value for star in source.stars for value in self._names.source(source, star)):
                starred = self._names.module_file(module.place) if module.kind == MODULE else None
                if starred is None:
                    return False
                if starred not in pending:
                    pending.append(starred)
        return True

    def _global_scopes(self, file: File, step: Access) -> list[tuple[str, ...]]:
        stem = stem_of(file.path)
        is_missing = step.values == (Value(MISSING, f"{stem}::{step.name}"),)
        return [("file", file.path)] if is_missing and self._has_only_written_names(file) else []

    def _member_scopes(self, step: Access) -> list[tuple[str, ...]]:
        if len(step.receivers) != 1 or step.receivers[0].guessed:
            return []
        receiver, name = step.receivers[0], step.name
        kind = self._files.kind(receiver)
        if kind == MODULE:
            return [("module", receiver.place)] if self._lacks(receiver, name) else []
        if kind not in (*INSTANCES, "class") or name.endswith("__"):
            return []
        cls = Value(SYMBOL, receiver.place, receiver.number)
        if self._may_have(cls, name) or self._is_stored(name):
            return []
        if kind not in (NEW, "class") and any(self._may_have(heir, name) for heir in self._subclasses(cls)):
            return []
        return [("class", self._files.id(owner)) for owner in self._classes.ancestry(cls).classes]

    def _may_have(self, cls: Value, name: str) -> bool:
        ancestry = self._classes.ancestry(cls)
        return ancestry.has_field(name) or bool(ancestry.lookup(name)) or not self._is_closed(cls)

    def _has_only_written_members(self, cls: Value) -> bool:
        ancestry = self._classes.ancestry(cls)
        if not ancestry.settled or not set(ancestry.libraries) <= set(_EMPTY_BASES):
            return False
        for owner in ancestry.classes:
            file, signature = self._files[owner.place], self._files.signature(owner)
            makers = [decorator.access for decorator in signature.decorators] + [signature.metaclass]
            if not all(maker.endswith((*_PLAIN_DECORATORS, "ABCMeta")) for maker in makers if maker):
                return False
            if file.opaque or any(map(_may_set_any_field, _uses(file, inside=owner.number))):
                return False
        return not any(map(ancestry.lookup, _HOOKS))

    def _files_with(self, *words: str) -> list[File]:
        paths = files_with(self._snapshot, words, self._files.facts.__contains__)
        return [self._files[path] for path in paths]

    def _find_store(self, name: str) -> bool:
        """Whether any code assigns this attribute to an object other than its own `self`."""
        stores = (
            use.access for file in self._files_with(name) for use in _uses(file) if use.how == How.STORE
        )
        return any(
            access.endswith(f".{name}") and access[0] + access.partition(".")[2] != f"@{name}"
            for access in stores
        )

    def _find_subclasses(self, cls: Value) -> list[Value]:
        found, generation = {cls: None}, {cls}
        while generation:
            files = self._files_with(
                *(self._files.symbol(base).name.rpartition(".")[2] for base in generation)
            )
            derived = (
                Value(SYMBOL, f.path, n) for f in files for n, each in enumerate(f.signatures) if each.bases
            )
            heirs = [heir for heir in derived if not generation.isdisjoint(self._classes.bases(heir))]
            generation = set(heirs) - found.keys()
            found |= dict.fromkeys(heirs)
        return list(found)[1:]

    def find(self, scope: tuple[str, ...], name: str) -> str:
        kind, place = scope
        if kind == "class":
            path, _, inner = place.partition("::")
            file = self._files[path]
            for cls in (Value(SYMBOL, path, n) for n, each in enumerate(file.symbols) if each.name == inner):
                if found := self._classes.lookup(cls, name):
                    return self._files.id(found[0])
                if name in self._files.signature(cls).fields:
                    return f"{place}.{name}"
            return ""
        if kind == "importer":
            values = self._names.find_module(name, place)
        elif kind == "file":
            values = self._names.global_name(self._files[place], name)
            if name in self._files[place].names and values[0].kind not in (SYMBOL, MODULE):
                return f"{place}::{name}"
        else:
            values = self._names.attribute(Value(MODULE, place), name)
            if values[0].kind == LIBRARY:
                return f"{self._names.modules.files[place]}::{name}"
        if values[0].kind == MODULE and not values[0].guessed:
            return self._names.modules.files.get(values[0].place, values[0].place)
        return self._files.id(values[0]) if values[0].kind == SYMBOL else ""

    def calls(self, path: str, words: set[str]) -> Iterator[ResolvedCall]:
        file = self._files[path]
        imported = {f"{IMPORTED}{number}" for number, item in enumerate(file.imports) if item.name in words}
        words = (
            words | imported | {name for name, roots in file.names.items() if imported.intersection(roots)}
        )
        known: dict[str, Access] = {}
        for use in _uses(file):
            if use.how == How.CALL and use.access.rpartition(".")[2] in words:
                step = self._follow(file, use.access, known)
                callees, bound = self._callees(step)
                overrides = partial(self._overrides, step)
                ids = [self._files.id(callee) for callee in callees]
                # A name that a function imports for itself has become the number of that import.
                name = file.imports[int(step.name[1:])].name if step.name in imported else step.name
                yield from (ResolvedCall(line, name, ids, bound, (), overrides) for line in use.lines)

    def _callees(self, step: Access) -> tuple[list[Value], bool | None]:
        """None at all, if one of them is not known."""
        kinds = {self._files.kind(value) for value in step.values}
        if any(value.guessed for value in step.values) or len(step.receivers) > 1:
            return [], None
        if kinds == {"class"} and len(step.values) == 1:
            return self._constructors(step.values[0]), True
        if not kinds <= set(FUNCTIONS):
            return [], None
        receiver = step.receivers[0] if step.receivers else Value(MODULE)
        if receiver.kind == MODULE:
            return list(step.values), False
        cls = Value(SYMBOL, receiver.place, receiver.number)
        if self._files.kind(cls) != "class" or not self._comes_first(cls, step.values[0]):
            return [], None
        may_be_class = receiver.kind == OWN and step.earlier is not None and step.earlier.name.startswith(CLS)
        return list(step.values), None if may_be_class or step.name == "__new__" else receiver.kind != SYMBOL

    def _overrides(self, step: Access) -> list[str] | None:
        if not step.receivers or step.receivers[0].kind == MODULE:
            return []
        receiver = step.receivers[0]
        cls = Value(SYMBOL, receiver.place, receiver.number)
        heirs = self._subclasses(cls) if receiver.kind not in (NEW, SYMBOL) else []
        ancestries = [self._classes.ancestry(each) for each in (cls, *heirs)]
        if any(ancestry.has_field(step.name) for ancestry in ancestries):
            return None
        if receiver.kind == PARENT:
            # In a subclass with several bases, `super()` may lead to another of them.
            return None if any(len(self._files.signature(heir).bases) > 1 for heir in heirs) else []
        return [self._files.id(found) for ancestry in ancestries for found in ancestry.lookup(step.name)]

    def _comes_first(self, cls: Value, member: Value) -> bool:
        """Whether no base from a library can come before the class that has this member."""
        for owner in self._classes.ancestry(cls).classes:
            if (owner.place, owner.number) == (member.place, self._files.symbol(member).parent):
                return True
            if len(self._files.signature(owner).bases) > 1 and not self._is_closed(owner):
                return False
        return False

    def _constructors(self, cls: Value) -> list[Value]:
        ancestry = self._classes.ancestry(cls)
        found = ancestry.lookup("__init__")
        signatures = map(self._files.signature, ancestry.classes)
        # A decorator such as `dataclass` writes a constructor of its own, and a metaclass takes the call.
        if (
            not found
            or ancestry.lookup("__new__")
            or any(each.decorators or each.metaclass for each in signatures)
        ):
            return []
        return list(found) if self._comes_first(cls, found[0]) else []
