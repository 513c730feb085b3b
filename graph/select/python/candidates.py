"""Which files may have an edge to a node, going by their words alone. No other file needs parsing for it.

Code cannot refer to a name, a module or a library without spelling it. So whenever `references` learns a new
kind of edge, this module must learn its words. A test compares the answers with those of a full link.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from gitrag.graph.resolve.python.modules import stem_of
from gitrag.graph.select.python import third_party
from gitrag.graph.select.python.fixtures import Fixtures
from gitrag.graph.select.python.nodes import (
    AnyModule,
    Attribute,
    Binding,
    CodeThat,
    Importable,
    Library,
    Module,
    Namespace,
    Node,
    Package,
    Program,
    Stored,
    String,
    Symbol,
)
from gitrag.graph.select.python.references import COMMON_FILE_NAMES
from gitrag.graph.select.python.units import Tests
from gitrag.index.languages.processes import python_starts_process
from gitrag.index.paths import folder_of, is_under, name_of


@dataclass
class LinkLimit:
    """For a quick search, which links no test module and only so many other files. It finds some edges."""

    files_left: int
    is_cut_short: bool = False

    def take(self, groups: Iterable[list[str]]) -> list[str]:
        """The files of the smallest groups, as far as there is room."""
        taken: dict[str, None] = {}
        for group in sorted(groups, key=len):
            fresh = [path for path in group if path not in taken]
            if len(taken) + len(fresh) <= self.files_left:
                taken |= dict.fromkeys(fresh)
            else:
                self.is_cut_short = True
        self.files_left -= len(taken)
        return list(taken)


class Candidates:
    def __init__(self, fixtures: Fixtures, tests: Tests, linked: set[str]) -> None:
        self._linked = linked
        self._remaining: dict[str, list[str]] = {}
        self.files, self.fixtures, self.tests = fixtures.files, fixtures, tests

    def of(self, node: Node) -> list[str]:
        files = self.files
        match node:
            case Symbol(path, name) | Binding(path, name) | Stored(path, name):
                word, stars = name.partition(".")[0], files.with_star_import
                spelling = [
                    other
                    for other in self._viewers(stem_of(path))
                    if word in files.words[other] or other in stars
                ]
                return [path, *spelling, *self._served_tests(path)]
            case Module(path) | Importable(path) | Namespace(path):
                return [path, *self._viewers(stem_of(path)), *self._served_tests(path)]
            case Program(path):
                viewers = files.viewers(stem_of(path).removesuffix("/__main__"))
                is_telling = name_of(path) not in COMMON_FILE_NAMES
                return [path, *viewers, *(files.spelling(name_of(path)) if is_telling else ())]
            case Package(stem):
                return files.viewers(stem)
            case Attribute(name) | Library(name):
                return files.holding(name)
            case String(text, in_tests):
                holders = files.with_string(text)
                return [path for path in holders if not in_tests or self.tests.is_test_code(path)]
            case AnyModule(directory):
                loaders = files.holding_any(third_party.LOADER_WORDS) + files.importing(files.is_undeclared)
                return [path for path in loaders if files.projects.of(path).directory == directory]
            case CodeThat():
                return self._able_to(node)
        return []

    def _viewers(self, stem: str) -> list[str]:
        """Without those that have been linked since the last time, which saves looking at them again."""
        viewers = self._remaining[stem] if stem in self._remaining else self.files.viewers(stem)
        self._remaining[stem] = [path for path in viewers if path not in self._linked]
        return self._remaining[stem]

    def _able_to(self, ability: CodeThat) -> list[str]:
        files = self.files
        match ability.does:
            case "starts a process":
                starters = files.importing(lambda name: python_starts_process(name) == "yes")
                return starters + files.holding_any(third_party.PROCESS_WORDS)
            case "uses a library that may load project files":
                return [*self.tests.modules, *self.tests.doctests]  # through a plugin's fixture
            case "lists a folder":
                return files.holding_any(third_party.LISTING)
            case "reads source code":
                finders = files.holding_any(third_party.LISTING | {"__file__"})
                readers = [path for path in finders if not files.words[path].isdisjoint(third_party.READING)]
                readers += files.holding_any(third_party.SOURCE_READERS)
                return [path for path in readers if self.tests.is_test_code(path)]
            case "reads docstrings":
                return files.holding_any(third_party.DOC_READERS | {"doctest"})
            case "reads package metadata":
                return files.holding_any(third_party.METADATA_WORDS)
            case "cannot be read":
                return files.skipped + files.unparsed()

    def _served_tests(self, path: str) -> list[str]:
        """The test files that get a file's fixtures or set-up without importing it."""
        folder = folder_of(path)
        if path in self.fixtures.plugins:
            return [*self.tests.modules, *self.tests.doctests]
        if name_of(path) == "conftest.py":
            return [other for other in (*self.tests.modules, *self.tests.doctests) if is_under(other, folder)]
        if name_of(path) == "__init__.py":
            return [other for other in self.tests.modules if folder_of(other) == folder]
        return []
