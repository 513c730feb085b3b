"""Python's dependency graph, asked backward: what depends on this node?

Most edges come from a reference in some file, which is parsed and linked when a node that it may refer to
is first asked about. The others follow from what a node is, and are the rules in this module.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from gitrag.graph.resolve.python.modules import stem_of
from gitrag.graph.select.python import third_party
from gitrag.graph.select.python.candidates import Candidates, LinkLimit
from gitrag.graph.select.python.collection import Collection
from gitrag.graph.select.python.configured import Configured
from gitrag.graph.select.python.effects import PROCESS, Effects
from gitrag.graph.select.python.fixtures import HOOK, Fixtures
from gitrag.graph.select.python.names import Names
from gitrag.graph.select.python.nodes import (
    UNKNOWN_LIBRARY,
    AnyModule,
    Attribute,
    Binding,
    CodeThat,
    DataFile,
    Edge,
    Importable,
    Library,
    Module,
    Namespace,
    Node,
    Package,
    Program,
    Stored,
    Symbol,
    Test,
    TestsUnder,
)
from gitrag.graph.select.python.references import References, node_of
from gitrag.graph.select.python.sources import PythonFiles
from gitrag.graph.select.python.units import tests_of
from gitrag.graph.select.reachability import Hop
from gitrag.index.languages.python.usage.facts import MAIN, Definition
from gitrag.index.paths import folder_of, folders_above, is_test_code, is_under, name_of

# pytest calls these only for the tests below the conftest.py that has them.
_LOCAL_HOOK = re.compile(
    r"pytest_(?:runtest_\w+|generate_tests|pycollect_\w+|collect_file|pyfunc_call|plugins)|collect_ignore\w*"
)
# A module needs one of these words to have a name that it does not define.
_MAKES_NAMES = ("__getattr__", "globals", "locals", "vars", "exec", "modules", "f_globals", "global_enum")


class Graph:
    def __init__(self, files: PythonFiles) -> None:
        self.files, self.tests, self.names = files, tests_of(files.snapshot), Names(files)
        self.fixtures, self.effects = Fixtures(self.names), Effects(self.names)
        self.configured = Configured(self.names, self.tests)
        self.collected: dict[str, list[Test]] = {}  # of the test files that have been linked
        self.limit: LinkLimit | None = None
        self._linked: set[str] = set()
        self._candidates = Candidates(self.fixtures, self.tests, self._linked)
        self._users: dict[Node, dict[Node, None]] = {}
        self._read_from: dict[str, list[Symbol]] = {}  # the names that code reads from each module
        self._star_importers: dict[str, list[str]] = {}
        self._definitions = cache(self._group_definitions)
        self._holders = cache(self._find_holders)
        self.registries = cache(self._find_registries)
        self._add(self.configured.edges())

    def prepare(self, nodes: Sequence[Node]) -> None:
        """Link every file that may refer to one of these nodes, or as many as the limit allows."""
        if self.limit:
            self.link(node.path for node in nodes if isinstance(node, Symbol | Binding | Stored))
            self.link(self.limit.take(self._lacking(self._candidates.of(node)) for node in nodes))
            return
        for node in nodes:
            if isinstance(node, Symbol) and "." in node.name:  # a test method, which others may inherit
                self._holders(_class_of(node))
        self.link([path for node in nodes for path in self._candidates.of(node)])

    def _lacking(self, paths: Iterable[str]) -> list[str]:
        lacking = [path for path in dict.fromkeys(paths) if path not in self._linked]
        return [path for path in lacking if not self.limit or path not in self.tests.modules]

    def link(self, paths: Iterable[str]) -> None:
        lacking = self._lacking(paths)
        self.files.parse(lacking)
        self._linked.update(lacking)
        for path in lacking:
            references = References(self.names, self.tests, path)
            self._add(references.edges())
            self._add(self._runner_edges(path))
            for item in self.files[path].bindings.get("*", ()):
                for stem in self.names.table.find(item.module, path):
                    self._star_importers.setdefault(stem, []).append(path)
            if path in self.tests.modules or path in self.tests.doctests:
                collection = Collection(references, self.fixtures)
                self.collected[path] = list(collection.needs)
                self._add(collection.edges())

    def _add(self, edges: Iterable[Edge]) -> None:
        users = self._users
        for user, used in edges:
            if used in users:
                users[used][user] = None
                continue
            users[used] = {user: None}
            if isinstance(used, Symbol):
                self._read_from.setdefault(used.path, []).append(used)

    def _runner_edges(self, path: str) -> Iterator[Edge]:
        """A conftest.py or a plugin acts on tests that never mention it."""
        is_conftest = name_of(path) == "conftest.py"
        if not is_conftest and path not in self.fixtures.plugins:
            return
        project = self.files.projects.of(path)
        session = TestsUnder(project.directory if is_conftest else "")
        below = TestsUnder(folder_of(path)) if is_conftest else session
        yield below, Module(path)
        for name in filter(HOOK.fullmatch, self.fixtures.top_level(path)):
            is_local = _LOCAL_HOOK.fullmatch(name) or (is_conftest and not project.enters(path))
            yield (below if is_local else session), Symbol(path, name)

    def _importers(self, path: str) -> list[str]:
        return [user.path for user in self._users.get(Module(path), ()) if isinstance(user, Module | Symbol)]

    def _find_holders(self, base: Symbol) -> list[Symbol]:
        """The code that has a class or its module as a value, and so may run its tests unseen.

        This links the files of its subclasses, each of which depends on the tests that it inherits.
        """
        family, holders = [base], list[Symbol]()
        for symbol in family:
            module = Package(stem_of(symbol.path))
            self.link([*self._candidates.of(symbol), *self._candidates.of(module)])
            holders += [user for user in self._users.get(module, ()) if isinstance(user, Symbol)]
            stars = self._star_importers.get(stem_of(symbol.path), ())
            for user in (*self._users.get(symbol, ()), *(Symbol(other, symbol.name) for other in stars)):
                if isinstance(user, Symbol) and user not in family:
                    (family if self._imports_or_inherits(user, base) else holders).append(user)
        return [one for one in holders if _class_of(one) not in family]

    def _imports_or_inherits(self, user: Symbol, base: Symbol) -> bool:
        classes = self.names.ancestry(user.path, user.name).classes
        is_heir = any(node_of(*one) == base for one in classes)
        return is_heir or user.name not in self.files[user.path].named

    def sure_importers(self, node: Node) -> list[Hop[Node]]:
        """The files whose import fails if this one's does."""
        found = [Hop(user) for user in self._users.get(node, ()) if isinstance(user, Importable)]
        return [*found, *self._modules_inside(node)]

    def dependents(self, node: Node) -> Iterator[Hop[Node]]:
        """Call `prepare` for the node first."""
        yield from (Hop(user, _note(node, user), _doubt(node, user)) for user in self._users.get(node, ()))
        match node:
            case Symbol(path, name):
                yield from (Hop(Symbol(other, name)) for other in self._star_importers.get(stem_of(path), ()))
                yield from self.registries(path, name)
                if self._is_only_for_its_decorator(node):
                    doubt = f"no code names {path}::{name}, so its decorator may register it anywhere"
                    yield Hop(Module(path), doubt=doubt)
                if path in self.tests.modules:
                    yield Hop(Package(stem_of(path)))
                if "." in name:  # a test method, which another test may call
                    yield Hop(Attribute(name.rpartition(".")[2]))
                    holders = () if self.limit else self._holders(_class_of(node))
                    yield from (Hop(holder, "uses its class") for holder in holders)
            case Binding(path, name):
                yield from (
                    Hop(Binding(other, name)) for other in self._star_importers.get(stem_of(path), ())
                )
                stored = (hop.node for hop in self.registries(path, name))
                yield from (Hop(Binding(one.path, one.name)) for one in stored if isinstance(one, Stored))
            case Stored(path, name):
                yield from (Hop(Symbol(other, name)) for other in self._star_importers.get(stem_of(path), ()))
                yield from self._readers(node)
            case Module(path):
                yield Hop(Namespace(path))
                yield from self._modules_inside(node)
            case Importable():
                yield from self._modules_inside(node)
            case Namespace(path):
                yield from (Hop(Namespace(other)) for other in self._star_importers.get(stem_of(path), ()))
                yield from self._users_of_undefined_names(path)
                yield from self._loaders_of(path)
            case Package(stem) if f"{stem}.py" not in self.tests.modules and name_of(folder_of(stem)) not in (
                "",
                "test",
                "tests",
            ):
                yield Hop(Package(folder_of(stem)))
            case Program(path) if self._is_script(path):
                yield Hop(CodeThat("starts a process"), f"{path} can be run as a program")
            case CodeThat() if node == UNKNOWN_LIBRARY:
                yield from (
                    Hop(Library(name)) for name in self.files.libraries if third_party.is_unknown(name)
                )
            case DataFile(path):
                yield from self.configured.readers(path)
            case TestsUnder(folder):
                yield from (Hop(Test(path)) for path in self.tests.files if is_under(path, folder))

    def _modules_inside(self, node: Node) -> list[Hop[Node]]:
        """A package's `__init__.py` runs before any of its modules does."""
        if not isinstance(node, Module | Importable) or name_of(node.path) != "__init__.py":
            return []
        inside = (path for path in self.files.paths if is_under(path, folder_of(node.path)))
        return [Hop(type(node)(path), "is in its package") for path in inside if path != node.path]

    def _users_of_undefined_names(self, path: str) -> Iterator[Hop[Node]]:
        if self.files.words[path].isdisjoint(_MAKES_NAMES):
            return
        for symbol in list(self._read_from.get(path, ())):
            users = [user for user in self._users[symbol] if getattr(user, "path", None) != path]
            if users and not self.names.is_defined(path, symbol.name.partition(".")[0]):
                yield from (Hop(user, f"uses {symbol.name}, which {path} may make") for user in users)

    def _group_definitions(self, path: str) -> dict[str, list[Definition]]:
        grouped: dict[str, list[Definition]] = {}
        for definition in self.files[path].definitions:
            grouped.setdefault(node_of(path, definition).name, []).append(definition)
        return grouped

    def _find_registries(self, path: str, name: str) -> list[Hop[Node]]:
        return [
            hop for one in self._definitions(path).get(name, ()) for hop in self._registries_of(path, one)
        ]

    def _registries_of(self, path: str, definition: Definition) -> Iterator[Hop[Node]]:
        """Registered code belongs to its registry. If none is found, a statement counts for all importers."""
        uses = definition.at_import
        if not (uses.calls or uses.writes or definition.bases or definition.metaclass):
            return
        members = self.files[path].members.get(definition.name, ())
        if any(self.tests.is_test(path, one) for one in (definition, *members)):
            return
        places = self.effects.stored_in(path, definition)
        places = [place for place in places if place != node_of(path, definition)]
        is_unexplained = definition.kind == "statement" and not places and not _only_asks(definition)
        shared = [place for place in places if self._reaches_others(path, definition, place)]
        if is_unexplained or len(shared) < len(places) or not all(isinstance(one, Symbol) for one in places):
            yield Hop(Module(path), "runs when it is imported")
        for place in shared:
            if isinstance(place, Symbol):
                function = definition.own_name if definition.kind == "function" else ""
                yield Hop(Stored(place.path, place.name, function))
            else:
                yield Hop(place, "is registered there")
        if definition.kind == "class" and len(self.names.ancestry(path, definition.name).classes) > 1:
            if not self.tests.is_test_code(path):
                yield Hop(Attribute("__subclasses__"), "is a subclass")
            elif self.files.holding("__subclasses__"):
                yield Hop(Module(path), "is a subclass")
        if self.effects.is_run_by_decorator(path, definition):
            yield Hop(Importable(path))

    def _is_only_for_its_decorator(self, symbol: Symbol) -> bool:
        """Decorated code that nothing names is there to be registered, even if no registry was found."""
        path, name = symbol.path, symbol.name
        if self.limit or self.tests.is_test_code(path) or self.registries(path, name):
            return False
        users = (user for user in self._users.get(symbol, ()) if user not in (symbol, Namespace(path)))
        if any(users) or stem_of(path) in self._star_importers:
            return False
        definitions = self.files[path].named.get(name, ())
        return any(self.effects.may_be_kept_by_decorator(path, one) for one in definitions)

    def _reaches_others(self, path: str, definition: Definition, place: Node) -> bool:
        """Whether what a file stores matters to code that does not import that file.

        An example runs only for those who ask for it. Test code uses the product all the time, and counts
        for other tests only where it fills a plain table, or an object that it names.
        """
        if place == PROCESS or self.files.is_beside_the_product(path):
            return False
        if not isinstance(place, Symbol):
            return path not in self.tests.modules
        if not self.tests.is_test_code(path) or self.tests.is_test_code(place.path):
            return True
        is_named = any(place.name in read.split(".") for read in definition.at_import.reads)
        holders = self.files[place.path].named.get(place.name, ())
        return any(one.literal or (is_named and one.kind != "class") for one in holders)

    def _readers(self, stored: Stored) -> Iterator[Hop[Node]]:
        """A `__getattr__` or a `__reduce__` fetches only the function that its caller names or holds."""
        registry = Symbol(stored.path, stored.name)
        if not stored.function:  # it may decide the key as well
            yield Hop(Binding(stored.path, stored.name))
        for user in list(self._users.get(registry, ())):
            if stored.function and isinstance(user, Symbol) and self._fetches_by_name(user, registry):
                yield Hop(Attribute(stored.function))
            else:
                yield Hop(user, f"reads {stored.name}, where it is stored")

    def _fetches_by_name(self, user: Symbol, registry: Symbol) -> bool:
        own = self._definitions(user.path).get(user.name, ())
        readers = [one for one in own if any(registry.name in read.split(".") for read in one.reads)]
        reducers = (one for one in self.files[user.path].definitions if one.own_name == "__reduce__")
        rebuilders = {read for one in reducers for read in one.reads}
        return bool(readers) and all(
            one.own_name == "__getattr__" or one.name in rebuilders for one in readers
        )

    def _loaders_of(self, path: str) -> Iterator[Hop[Node]]:
        """The code that may load a module without an import statement for it."""
        yield Hop(Program(path))
        yield Hop(CodeThat("cannot be read"))
        if path in self.tests.modules or name_of(path) == "conftest.py":
            return
        yield Hop(Package(stem_of(path)))
        for folder in folders_above(path):
            if folder in self.files.projects.by_directory or not folder:
                yield Hop(AnyModule(folder, with_examples=True))
                if not self.files.is_beside_the_product(path):
                    yield Hop(AnyModule(folder, with_examples=False))
        if not self.limit and self.is_orphan(path):
            for name in filter(third_party.is_unknown, self.files.libraries_of(path)):
                yield Hop(Library(name), doubt=f"no product code imports {path}, so {name} may load it")

    def is_orphan(self, path: str) -> bool:
        """Whether a module of the product is imported by no other."""
        if self.files.is_beside_the_product(path) or MAIN in self.files[path].named or is_test_code(path):
            return False
        viewers = [
            other for other in self.files.viewers(stem_of(path)) if other != path and not is_test_code(other)
        ]
        viewers.sort(key=lambda other: (name_of(other) != "__init__.py", folder_of(other) != folder_of(path)))
        for first, last in ((0, 4), (4, 40), (40, None)):  # one importer is enough, so parse few at first
            self.link(viewers[first:last])
            if not set(self._importers(path)).isdisjoint(viewers):
                return False
        return True

    def _is_script(self, path: str) -> bool:
        if path in self.tests.modules or name_of(path) in ("conftest.py", "setup.py"):
            return False
        file = self.files[path]
        is_loose = folder_of(path) not in self.names.table.packages
        acts = any(one.kind == "statement" and one.at_import.calls for one in file.members.get("", ()))
        return MAIN in file.named or name_of(path) == "__main__.py" or (is_loose and acts)


def _class_of(member: Symbol) -> Symbol:
    return Symbol(member.path, member.name.partition(".")[0])


def _only_asks(statement: Definition) -> bool:
    """As `if sys.platform.startswith("win"):` does."""
    return all(call.name != "print" and third_party.only_reads(call) for call in statement.at_import.calls)


def _note(used: Node, user: Node) -> str:
    if isinstance(user, TestsUnder) and isinstance(used, Package):
        return f"Django's settings name {used.stem}, and every test loads them"
    if isinstance(user, TestsUnder):
        return f"the runner loads {getattr(used, 'path', 'it')} for this test"
    if isinstance(used, Package):
        return f"may use any name of {used.stem}"
    return "imports it" if isinstance(used, Module | Importable) else ""


def _doubt(used: Node, user: Node) -> str:
    if not isinstance(used, AnyModule | CodeThat):
        return ""
    is_named = isinstance(user, Symbol) and not user.name.startswith("<")
    place = (
        f"{user.path}::{user.name}" if isinstance(user, Symbol) and is_named else getattr(user, "path", "")
    )
    if isinstance(used, AnyModule):
        return f"{place} imports a module that cannot be identified, so it may be any of the project's"
    return f"{place or 'some code'} {used.does}"
