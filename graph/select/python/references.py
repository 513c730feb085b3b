"""The edges that start in one file's code: from each definition to what its names, calls and strings mean."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from gitrag.graph.resolve.python.modules import stem_of
from gitrag.graph.select.python import third_party
from gitrag.graph.select.python.names import Global, Names, Parts
from gitrag.graph.select.python.nodes import (
    AnyModule,
    Attribute,
    Binding,
    CodeThat,
    Edge,
    Importable,
    Library,
    Module,
    Namespace,
    Node,
    Package,
    Program,
    String,
    Symbol,
)
from gitrag.graph.select.python.sources import ParsedFile
from gitrag.graph.select.python.units import Tests
from gitrag.index.languages.mentions import IMPORT
from gitrag.index.languages.processes import python_starts_process
from gitrag.index.languages.python.usage.facts import (
    CLASS,
    COMPUTED,
    EXAMPLES,
    MAIN,
    SELF,
    Call,
    Definition,
    Import,
    Uses,
)
from gitrag.index.paths import folder_of, is_test_code, is_under, name_of

COMMON_FILE_NAMES = ("__init__.py", "tests.py")  # too many files have these for a string to mean a script
_DOTTED = re.compile(r"\.*\w+(?:[.:]\w+)*")
_WRITING_MODES = [(kind + form,) for kind in "wax" for form in ("", "b", "t")]
_MODULE_INTERNALS = ("__dict__", "__path__", "__all__", "__getattribute__", "__spec__")


def is_test_method(path: str, definition: Definition) -> bool:
    is_method = definition.kind == "function" and "." in definition.name
    return is_method and definition.own_name.startswith("test") and is_test_code(path)


def node_of(path: str, definition: Definition) -> Symbol:
    """A member's node is that of its outermost class."""
    return Symbol(
        path, definition.name if is_test_method(path, definition) else definition.name.partition(".")[0]
    )


def _fills_collect_ignore(definition: Definition) -> bool:
    names = [definition.name, *definition.at_import.reads]
    return any(name.startswith("collect_ignore") for name in names)


def _reads_a_file(uses: Uses) -> bool:
    ways = third_party.READING.intersection([*uses.attributes, *uses.reads])
    modes = [call.texts[1:] for call in uses.calls if call.name == "open"]
    only_writes = ways == {"open"} and bool(modes) and all(mode in _WRITING_MODES for mode in modes)
    return bool(ways) and not only_writes


def _adds_version_flag(dotted: str, uses: Uses) -> bool:
    """Whether it is click's option with its usual flag, which reads the version only when that is given."""
    calls = [call for call in uses.calls if call.name == dotted.rpartition(".")[2] == "version_option"]
    return bool(calls) and all(text[:1].isalnum() for call in calls for text in call.texts)


class References:
    """For one file. That may also be a config file or a notebook, which has only strings."""

    def __init__(self, names: Names, tests: Tests, path: str) -> None:
        self.names, self.table, self.tests, self.path = names, names.table, tests, path
        self.in_tests = tests.is_test_code(path)
        self.any_module = AnyModule(names.files.projects.of(path).directory, with_examples=self.in_tests)
        self._read = cache(lambda access_path: list(self._access_path(access_path)))

    @property
    def file(self) -> ParsedFile:
        return self.names.files[self.path]

    def edges(self) -> Iterator[Edge]:
        yield from self._import_edges()
        for definition in self.file.definitions:
            yield from self._definition_edges(definition)
        if self.file.current.problem or not self.file.current.parsed:
            yield Module(self.path), Namespace(self.path)
        if not self.file.current.parsed:
            yield Module(self.path), CodeThat("cannot be read")

    def _import_edges(self) -> Iterator[Edge]:
        path = self.path
        for item in self.file.imports:
            yield from ((Module(path), node) for node in self._loaded(item))
            if not item.guarded:
                yield from ((Importable(path), Importable(other)) for other in self._files_of(item))
        for name, items in self.file.bindings.items():
            for item in items if name != "*" else ():
                stems, start = self.names.entry(path, item)
                for stem in stems:
                    sources = self.table.files.get(stem, ()) if start else ()
                    yield from ((Binding(path, name), Binding(source, start[0])) for source in sources)
            if name != "*":
                yield from ((Symbol(path, name), node) for node in self._read(name))
                is_module = any(isinstance(node, Package) for node in self._read(name))
                if not is_module or name_of(path) == "__init__.py":
                    yield Namespace(path), Symbol(path, name)

    def _definition_edges(self, definition: Definition) -> Iterator[Edge]:
        path, source = self.path, node_of(self.path, definition)
        at_import = self.used_by(definition.at_import)
        if self._lists_ignored_files(definition):
            at_import = [node for node in at_import if isinstance(node, Symbol | Binding)]
        at_call = self.used_by(definition.at_call) if definition.at_call else []
        if definition.name == "pytest_plugins":  # a plugin's fixtures count only for those who ask for them
            at_import = [node for node in at_import if not isinstance(node, Package | Program)]
        if any(call.callee in ("locals", "vars") and not call.texts for call in definition.at_import.calls):
            at_import += self.own_names()
        yield from ((source, node) for node in (*at_import, *at_call))
        if definition.name == MAIN:
            yield Program(path), source
        elif definition.name != EXAMPLES and not self.tests.is_test(path, definition):
            yield Namespace(path), source
        yield from ((Importable(path), node) for node in at_import)
        if definition.name == source.name and definition.kind != "statement":
            yield from ((Binding(path, source.name), node) for node in at_import)
        if definition.kind == "statement":
            yield from ((Binding(path, item.bound), source) for item in definition.at_import.imports)
        if definition.name == "__getattr__" and definition.kind == "variable":  # a loader of submodules
            yield source, Package(stem_of(path))

    def _lists_ignored_files(self, definition: Definition) -> bool:
        """To name a file in pytest's `collect_ignore` is not to use it."""
        if "collect_ignore" not in self.file.named:
            return False
        readers = [one for one in self.file.definitions if definition.name in one.reads]
        return (
            definition.literal and bool(readers) and all(map(_fills_collect_ignore, readers))
        ) or _fills_collect_ignore(definition)

    def used_by(self, uses: Uses) -> list[Node]:
        nodes: list[Node] = [node for access_path in uses.reads for node in self._read(access_path)]
        for name in uses.probes:
            nodes += [Binding(self.path, name)] if self._is_plain_table(name) else self._read(name)
        for item in uses.imports:
            nodes += [*self._loaded(item), *map(Importable, self._files_of(item))]
        nodes += [node for call in uses.calls for node in self._call(call, uses)]
        nodes += [node for text in uses.strings for node in self.named_by(text)]
        nodes += map(Attribute, uses.attributes)
        nodes += self._abilities(uses)
        return nodes

    def _is_plain_table(self, name: str) -> bool:
        """Whether a name is of a list or dictionary that is written out, so that `in` runs no code."""
        values = self.names.resolve(self.path, name)
        found = [
            one for value in values if isinstance(value, Global) for one in self.names.definitions(value)
        ]
        return bool(found) and all(one.definition.literal for one in found)

    def _files_of(self, item: Import) -> list[str]:
        stems = self.names.imported(self.path, item)
        if not stems:  # the packages above a missing module are imported all the same
            stems = [stem for stem, _ in self.names.named_in_text(item.module)]
        return [path for stem in stems for path in self.table.files.get(stem, ())]

    def _loaded(self, item: Import) -> Iterator[Node]:
        yield from map(Module, self._files_of(item))
        top = item.module.partition(".")[0]
        if self.names.is_external(self.path, item) and not third_party.is_standard(top):
            yield Library(top)
            if not item.guarded and self.names.files.is_undeclared(top):
                yield self.any_module  # it may be one of ours, installed under a name that we cannot read

    def _access_path(self, access_path: str) -> Iterator[Node]:
        path, parts = self.path, tuple(access_path.split("."))
        items = self.file.bindings.get(parts[0], ())
        if items:
            yield Binding(path, parts[0])
        if not items or parts[0] in self.file.named:
            yield from self._in_own_module(parts)
        for item in items:
            stems, start = self.names.entry(path, item)
            for stem in stems:
                yield from self._in_module(stem, start + parts[1:])

    def _in_own_module(self, parts: Parts) -> Iterator[Node]:
        yield Symbol(self.path, parts[0])
        for item in self.file.bindings.get("*", ()):
            for stem in self.table.find(item.module, self.path):
                if self.names.modules_at(stem, parts[0])[0]:
                    yield from self._in_module(stem, parts)

    def _in_module(self, stem: str, parts: Sequence[str]) -> Iterator[Node]:
        files = self.table.files.get(stem, ())
        if not parts or parts[0] in _MODULE_INTERNALS:
            yield Package(stem)
            return
        submodules, may_be_a_value = self.names.modules_at(stem, parts[0])
        yield from ((Symbol if may_be_a_value else Binding)(path, parts[0]) for path in files)
        for submodule in submodules:
            yield from self._in_module(submodule, parts[1:])

    def own_names(self) -> Iterator[Node]:
        """What code that looks into its own module's namespace may find."""
        yield Namespace(self.path)
        yield from (Symbol(self.path, name) for name in self.file.bindings)

    def _own_classes(self) -> Iterator[Node]:
        """The classes of the module, and the imported names, any of which may be one."""
        classes = [one.name for one in self.file.members.get("", ()) if one.kind == "class"]
        yield from (Symbol(self.path, name) for name in (*classes, *self.file.bindings))

    def _call(self, call: Call, uses: Uses) -> Iterator[Node]:
        parts = tuple(call.callee.split("."))
        is_local = parts[0] not in self.file.bindings and parts[0] not in self.file.named
        callees = self.names.external(self.path, parts) if parts[0] else []
        for callee in callees:
            if third_party.LOADS_BY_NAME.fullmatch(callee):
                yield from self._loaded_by_name(*call.texts)
            elif callee in ("builtins.globals", "builtins.locals", "builtins.vars") and not call.texts:
                yield from self.own_names() if callee.endswith("globals") or "()" in parts else ()
            elif callee in ("builtins.exec", "builtins.eval"):
                yield from self._evaluated(call, uses)
        if parts[-1] in third_party.READS_CALLERS_NAMES:
            yield from self._own_classes()
        if parts[-1] in third_party.LOADS_A_SETTING and call.texts and not call.passed:
            yield from self._loaded_by_name(call.texts[0] if parts[-1] != "from_envvar" else COMPUTED)
        is_foreign = any(not third_party.is_standard(one) or third_party.keeps_state(one) for one in callees)
        if (is_local or is_foreign) and not third_party.READ_ONLY.fullmatch(parts[-1]):
            # It may load a module by that name. The project's own name is far more often just a label.
            words = (
                word
                for word in call.words
                if parts[0] not in (SELF, CLASS) and not self._is_own_package(word)
            )
            yield from (node for word in words for node in self.module_named(word, is_guess=True))

    def _evaluated(self, call: Call, uses: Uses) -> Iterator[Node]:
        if len(call.texts) < 2:
            yield from self.own_names()
        reads_a_file = any(other.callee.rpartition(".")[2] in third_party.READING for other in uses.calls)
        if call.callee == "exec" and call.texts[:1] == (COMPUTED,) and (reads_a_file or self.in_tests):
            yield self.any_module

    def _loaded_by_name(self, name: str = COMPUTED, package: str = COMPUTED) -> Iterator[Node]:
        """`import_module(f"plugins.{name}")` may load any module of `plugins`."""
        known = name.partition(COMPUTED)[0].rpartition(".")[0] if COMPUTED in name else name
        if name.startswith(".") and COMPUTED in package:
            stems = self.table.find("." * (len(name) - len(name.lstrip("."))), self.path)
            inner = self.table.find(known, self.path) if known.strip(".") else []
            yield from map(Package, inner or stems)
            if not (inner or any(stem in self.table.packages for stem in stems)):
                yield self.any_module
        elif known or name.startswith("."):
            yield from self.module_named(f"{package}{known}" if name.startswith(".") else known)
        elif package and COMPUTED not in package:  # only a relative name has a use for one
            yield from self.module_named(package)
        else:
            yield self.any_module

    def _abilities(self, uses: Uses) -> Iterator[Node]:
        """What code can do to things that it does not name."""
        called = {call.callee for call in uses.calls}
        for access_path in uses.reads:
            for dotted in self.names.external(self.path, tuple(access_path.split("."))):
                yield from self._abilities_of(dotted, access_path in called, uses)
        changed = [*uses.writes, *called]
        if any(path.startswith(("sys.modules.()", "__path__.")) for path in changed):
            yield self.any_module
        names = {*uses.attributes, *uses.reads}
        if not names.isdisjoint(third_party.DOC_READERS):
            yield CodeThat("reads docstrings")
        reads_a_file = _reads_a_file(uses)
        opens_a_module = "__file__" in uses.attributes and reads_a_file
        if self.in_tests and (opens_a_module or not names.isdisjoint(third_party.SOURCE_READERS)):
            yield CodeThat("reads source code")
        listings = (call for call in uses.calls if call.callee.rpartition(".")[2] in third_party.LISTING)
        if any(not re.search(r"\.\w+$", "".join(call.texts[:1])) for call in listings):
            yield CodeThat("lists a folder")
            if self.in_tests and reads_a_file:
                yield CodeThat("reads source code")

    def _abilities_of(self, dotted: str, is_called: bool, uses: Uses) -> Iterator[Node]:
        if third_party.LOADS_ANYTHING.fullmatch(dotted) or (
            third_party.LOADS_BY_NAME.fullmatch(dotted) and not is_called
        ):
            yield self.any_module
        if dotted.startswith("doctest."):
            yield CodeThat("reads docstrings")
        if dotted.startswith("sys.modules") and "__name__" in uses.reads:
            yield from self.own_names()
        if third_party.METADATA.fullmatch(dotted) and not _adds_version_flag(dotted, uses):
            yield CodeThat("reads package metadata")
        if (
            python_starts_process(dotted) == "yes" and not dotted.rpartition(".")[2][0].isupper()
        ) or dotted.endswith("Popen"):
            commands = [
                call.texts[0].partition(" ")[0] for call in uses.calls if call.texts and self._starts(call)
            ]
            if not commands or not third_party.PLAIN_PROGRAMS.issuperset(commands):
                yield CodeThat("starts a process")

    def _starts(self, call: Call) -> bool:
        callees = self.names.external(self.path, tuple(call.callee.split(".")))
        return any(python_starts_process(callee) == "yes" for callee in callees)

    def named_by(self, text: str, any_word: bool = False) -> Iterator[Node]:
        """What a string may name. One word counts as a module only in tests, or where `any_word` says so."""
        yield String(text)
        if self.in_tests:
            yield String(text, in_tests=True)
        if text.startswith(IMPORT):
            yield from self.module_named(text.removeprefix(IMPORT))
        elif text.endswith(".py"):
            yield from self._script(text)
        elif text.isidentifier():
            if self.in_tests:
                yield from (Symbol(self.path, text), Attribute(text))
            if self.in_tests or any_word:
                yield from self.module_named(text, is_guess=True)
        elif COMPUTED in text or text.endswith("."):
            known = text.partition(COMPUTED)[0].rpartition(".")[0]
            if "." in known or (known and (self.in_tests or any_word or not self._is_own_package(known))):
                yield from map(Package, self.table.named(known))
        elif _DOTTED.fullmatch(dotted := text.removeprefix("./").strip("/").replace("/", ".")):
            yield from self.module_named(dotted.replace(":", "."), is_path="/" in text)

    def _is_own_package(self, name: str) -> bool:
        return any(own.partition(".")[0] == name for own in self.table.names_of(stem_of(self.path)))

    def module_named(self, dotted: str, is_path: bool = False, is_guess: bool = False) -> Iterator[Node]:
        """`is_guess` is for a bare word, which may be no name of a module at all."""
        found = self.names.named_in_text(dotted)
        if dotted.startswith("."):
            found = ((stem, ()) for stem in self.table.find(dotted, self.path))
        for stem, rest in found:
            files = self.table.files.get(stem, ())
            if (is_path and rest) or not self._may_name(files or [f"{stem}/"]):
                continue
            if is_guess and self.table.is_hidden(stem) and not is_under(self.path, folder_of(stem)):
                continue
            if not rest or any(self.names.is_defined(path, rest[0]) for path in files):
                yield from self._in_module(stem, rest)
            yield from (node(path) for path in files for node in (Module, Importable))
            if not rest:
                yield from map(Program, [*files, *self.table.files.get(f"{stem}/__main__", ())])

    def _script(self, text: str) -> Iterator[Node]:
        steps = "/".join(step for step in text.replace("\\", "/").split("/") if step.strip(".*"))
        for path in (
            self.names.files.with_name(name_of(steps)) if name_of(steps) not in COMMON_FILE_NAMES else ()
        ):
            fits = f"/{path}".endswith(f"/{steps}") or f"/{steps}".endswith(f"/{path}")
            if fits and self._may_name([path]):
                yield Program(path)

    def _may_name(self, files: Iterable[str]) -> bool:
        """Product code reaches a test module or an example only by importing it."""
        is_aside = self.names.files.is_beside_the_product
        if self.in_tests or is_aside(self.path) or not self.path.endswith(".py"):
            return self.in_tests or not any(path in self.tests.modules for path in files)
        return not any(path in self.tests.modules or is_aside(path) for path in files)
