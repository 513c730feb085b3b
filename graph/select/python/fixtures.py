"""pytest's fixtures, hooks and plugins: what a test gets without naming it in its body."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from gitrag.graph.select.python import third_party
from gitrag.graph.select.python.names import External, Global, Located, Names
from gitrag.graph.select.python.nodes import UNKNOWN_LIBRARY, Namespace, Node, Symbol
from gitrag.index.languages.python.usage.facts import COMPUTED, Definition
from gitrag.index.paths import folders_above, joined

# Names of a module that the runner itself looks up.
HOOK = re.compile(
    r"pytest_\w+|pytestmark|collect_ignore\w*|__test__|load_tests"
    r"|(?:set[uU]p|tear[dD]own)(?:_module|_function|Module)?"
)


class Fixture(NamedTuple):
    node: Node
    definition: Definition
    autouse: bool = False
    certain: bool = True  # if not, it is something that a wrapper of `fixture` may have made


Scope = dict[str, list[Fixture]]  # the fixtures of one class, module or plugin, by name


class Fixtures:
    def __init__(self, names: Names) -> None:
        self.names, self.files = names, names.files
        self.top_level, self.of_module = cache(self._top_level), cache(self._of_module)

    @cached_property
    def plugins(self) -> list[str]:
        """The project's modules that pytest loads as plugins. Once loaded, they serve every test."""
        listed = [name for project in self.files.projects.by_directory.values() for name in project.plugins]
        self.files.parse(self.files.holding("pytest_plugins"))
        for path in self.files.holding("pytest_plugins"):
            for definition in self.files[path].definitions:
                uses = definition.at_import
                if definition.name == "pytest_plugins" or "pytest_plugins" in "".join(uses.reads):
                    listed += uses.strings
        table = self.names.table
        stems = [stem for name in listed for stem, _ in self.names.named_in_text(name.partition(".*")[0])]
        patterns = [
            f"{stem}/" for name in listed if COMPUTED in name for stem in table.named(name.partition(".*")[0])
        ]
        stems += [stem for stem in table.files if stem.startswith(tuple(patterns))]
        return list(dict.fromkeys(path for stem in stems for path in table.files.get(stem, ())))

    def conftests(self, path: str) -> list[str]:
        """Those above a file, nearest first."""
        found = (joined(folder, "conftest.py") for folder in folders_above(path))
        return [other for other in found if other in self.files.words and other != path]

    def _top_level(self, path: str) -> dict[str, list[Located]]:
        """The definitions that a module's names are bound to, imported ones included."""
        names: dict[str, None] = {}
        for source in self.names.star_sources(path).paths:
            file = self.files[source]
            names |= dict.fromkeys([*(one.name for one in file.members.get("", ())), *file.bindings])
        names.pop("*", None)
        found = {}
        for name in names:
            values = self.names.resolve(path, name) if self._may_be_for_pytest(path, name) else []
            found[name] = [
                one for value in values if isinstance(value, Global) for one in self.names.definitions(value)
            ]
        return found

    def _may_be_for_pytest(self, path: str, name: str) -> bool:
        """Most imports of a test are of the product, which then need not be parsed."""
        items = self.files[path].bindings.get(name, ())
        if not items or name in self.files[path].named or "test" in name.lower():
            return True
        sources = [
            other
            for item in items
            for stem in self.names.imported(path, item)
            for other in self.names.table.files.get(stem, ())
        ]
        return any(
            other in self.files.with_star_import
            or (other.endswith("__init__.py") and "test" in other)
            or not self.files.words[other].isdisjoint(("fixture", "pytest", "unittest", "tests", "test"))
            for other in sources
        )

    def _of_module(self, path: str) -> Scope:
        return self.scope(
            (name, Symbol(path, name), one) for name, found in self.top_level(path).items() for one in found
        )

    def scope(self, members: Iterable[tuple[str, Node, Located]]) -> Scope:
        scope: Scope = {}
        for name, node, (path, definition) in members:
            if self.is_fixture(path, definition):
                options = {key: text for one in definition.decorators for key, text in one.options.items()}
                is_plain = any(one.path.lower().endswith("fixture") for one in definition.decorators)
                # Options that we cannot read may give it to every test, or the name that any test asks for.
                unread = not is_plain or COMPUTED in (options.get("name"), options.get("0"))
                autouse = unread or options.get("autouse", "False") != "False"
                autouse |= bool(third_party.PLUGIN_FIXTURE.fullmatch(name))
                scope.setdefault(options.get("name", name), []).append(Fixture(node, definition, autouse))
            elif definition.at_import.calls and not name.startswith("test"):
                scope.setdefault(name, []).append(Fixture(node, definition, certain=False))
        return scope

    def is_fixture(self, path: str, definition: Definition) -> bool:
        """Whether `fixture` made it, under that name or another, or a function that mentions `fixture`."""
        if definition.kind == "class":
            return False
        for call in definition.at_import.calls:
            if "fixture" in call.callee.lower() and not call.callee.endswith(("usefixtures", "lazy_fixture")):
                return "usefixtures" not in call.callee
            is_decorator = any(call.callee == one.path for one in definition.decorators)
            for value in self.names.resolve(path, call.callee) if is_decorator else ():
                if isinstance(value, External) and value.dotted.endswith(".fixture"):
                    return True
                makers = self.names.definitions(value) if isinstance(value, Global) else []
                if any(
                    read.endswith("fixture") for _, one in makers for uses in one.uses for read in uses.reads
                ):
                    return True
        return False


class Visible:
    """The fixtures that the tests of one class or module can ask for. The nearest scope comes first."""

    def __init__(self, scopes: list[Scope], path: str, asks_by_computed_name: bool) -> None:
        self._path, self._asks_by_computed_name = path, asks_by_computed_name
        self.by_name: dict[str, list[Fixture]] = {}
        for name, fixtures in (item for scope in scopes for item in scope.items()):
            nearer = self.by_name.setdefault(name, [])
            # An override hides the outer fixture, unless it asks for it.
            if not any(one.certain and name not in one.definition.parameters for one in nearer):
                nearer += fixtures
        self.automatic = [
            name for scope in scopes for name, own in scope.items() if any(f.autouse for f in own)
        ]

    def given(self, parameters: Iterable[str], strings: Iterable[str], doctest: bool = False) -> list[Node]:
        """The fixtures that these parameters and strings may ask for, with those that they need."""
        nodes: list[Node] = []
        names = list(dict.fromkeys([*parameters, *filter(self.by_name.__contains__, strings)]))
        for name in names:
            wanted: list[str] = []
            if name not in self.by_name and name not in third_party.PLAIN_FIXTURES:
                wanted += self.by_name  # it is a plugin's, which may ask for any of ours
                nodes.append(UNKNOWN_LIBRARY)
            if name == "request" and self._asks_by_computed_name:
                wanted += self.by_name
            for node, definition, _, certain in self.by_name.get(name, ()):
                if definition.parameters == ["doctest_namespace"] and not doctest:
                    continue  # what it puts there is of no use to other tests
                nodes.append(node)
                wanted += [
                    other for uses in definition.uses for other in uses.strings if other in self.by_name
                ]
                wanted += [p for p in definition.parameters if certain or p in self.by_name]
                if certain and definition.kind == "variable":  # made from a function that may ask for any
                    wanted += self.by_name
                if looks_into_the_test(definition):
                    nodes.append(Namespace(self._path))
            names += [other for other in dict.fromkeys(wanted) if other not in names]
        return nodes


def looks_into_the_test(definition: Definition) -> bool:
    """As with `request.module.SIZE`."""
    return any("module" in uses.attributes for uses in definition.uses)
