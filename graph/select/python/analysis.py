"""The tests that a change reaches, each with the path that leads to it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from gitrag.graph.select.change import Change
from gitrag.graph.select.python import third_party
from gitrag.graph.select.python.candidates import LinkLimit
from gitrag.graph.select.python.graph import Graph
from gitrag.graph.select.python.nodes import (
    UNKNOWN_LIBRARY,
    CodeThat,
    Importable,
    Library,
    Node,
    Test,
    TestsUnder,
)
from gitrag.graph.select.python.seeds.changes import seeds_of
from gitrag.graph.select.python.seeds.found import Seed
from gitrag.graph.select.python.sources import PythonFiles
from gitrag.graph.select.reachability import Hop, Walk
from gitrag.graph.select.suites import Suite
from gitrag.index.paths import is_under


class Cause(NamedTuple):
    seed: Seed
    path: list[Hop[Node]]  # from the seed's node to the test


class Analysis:
    """For all Python suites at once, since they share the graph."""

    def __init__(self, change: Change, suites: Sequence[Suite]) -> None:
        changed = [file.path for file in change.files if file.language.name == "python"]
        self.graph = Graph(PythonFiles(change.after, change.before, changed))
        self.seeds = seeds_of(change, self.graph, suites)
        self.statuses = {file.id_of(one): one.status for file in change.files for one in file.symbols}
        self.causes: dict[Test, Cause] = {}
        self.for_all: Cause | None = None  # if every test depends on the change
        self._main: Walk[Node] | None = None
        directories = {suite.directory for suite in suites if suite.ecosystem.startswith("python")}
        if not directories <= self.seeds.everything.keys():
            self._search()

    def _search(self) -> None:
        self.for_all = self._quick_search()
        if self.for_all:
            return
        self._main = self._walk(self.seeds.plain)
        self._note(self._main, self.seeds.plain, _tests_in(self._main))
        self._add_failing_imports(self._main)
        if self.seeds.docstrings:
            self._add_readers_of_docstrings()

    def _quick_search(self) -> Cause | None:
        """Much of a product is reached by its settings or a hook. Look for that in ever more files."""
        most = 0
        while True:
            self.graph.limit = limit = LinkLimit(most)
            walk = self._walk(self.seeds.plain, stop_at_all=True)
            self.graph.limit = None
            if walk.stopped_at is not None:
                return self._cause(walk, self.seeds.plain, walk.stopped_at)
            if not limit.is_cut_short:
                return None
            most = 2 * most + 8

    def _add_readers_of_docstrings(self) -> None:
        """The tests that reach both a changed docstring's owner and some code that reads docstrings."""
        ways = [CodeThat("reads docstrings"), UNKNOWN_LIBRARY, *map(Library, third_party.READ_DOCSTRINGS)]
        readers = set(_tests_in(self._walk([Seed(node, "") for node in ways])))
        files = {test.path for test in readers}
        users = self._walk(self.seeds.docstrings if readers else [])
        both = [
            test
            for test in _tests_in(users)
            if test in readers or Test(test.path) in readers or (not test.name and test.path in files)
        ]
        self._note(users, self.seeds.docstrings, both)

    def _walk(self, seeds: list[Seed], stop_at_all: bool = False, past_imports: bool = False) -> Walk[Node]:
        """What follows from an import that fails is a walk of its own."""
        graph = self.graph

        def is_followed(node: Node) -> bool:
            return past_imports or not isinstance(node, Importable)

        def is_every_test(node: Node) -> bool:
            return (
                stop_at_all
                and isinstance(node, TestsUnder)
                and all(is_under(path, node.folder) for path in graph.tests.files)
            )

        return Walk(
            [Hop(seed.node, doubt=seed.doubt) for seed in seeds],
            lambda node: graph.dependents(node) if is_followed(node) else (),
            until=is_every_test,
            prepare=lambda nodes: graph.prepare(list(filter(is_followed, nodes))),
        )

    def _add_failing_imports(self, main: Walk[Node]) -> None:
        """Where a test file is sure to import a module that may now fail, one of its tests shows that.

        Elsewhere, as with an import inside a function, each test that may do the import is needed.
        """
        causes: dict[Node, Cause] = {
            node: self._cause(main, self.seeds.plain, node)
            for node in main.reached
            if isinstance(node, Importable)
        }
        seeds = [cause.seed._replace(node=node) for node, cause in causes.items()]
        possible = self._walk(seeds, past_imports=True)
        sure = Walk(possible.seeds, self.graph.sure_importers).seeds_behind()
        behind = possible.seeds_behind()
        for test in (test for test in _tests_in(possible) if test not in self.causes):
            is_first = self.graph.collected.get(test.path, [])[:1] in ([test], [])
            unsure = behind[test] & ~sure.get(Importable(test.path), 0)  # both are sets of seeds, as bits
            if is_first or unsure:
                rest = possible.path_to(test)
                start = causes[rest[0].node]
                self.causes[test] = Cause(start.seed, start.path + rest[1:])

    def _note(self, walk: Walk[Node], seeds: list[Seed], tests: Iterable[Test]) -> None:
        for test in tests:
            if test not in self.causes:
                self.causes[test] = self._cause(walk, seeds, test)

    def _cause(self, walk: Walk[Node], seeds: list[Seed], node: Node) -> Cause:
        path = walk.path_to(node)
        return Cause(next(s for s in seeds if s.node == path[0].node and s.doubt == path[0].doubt), path)

    @cached_property
    def reached(self) -> set[str] | None:
        """The changed symbols that a test reaches without any guess. None if the search ended early."""
        if self._main is None:
            return None
        behind, seeds = self._main.seeds_behind(with_guesses=False), 0
        for test in _tests_in(self._main):
            seeds |= behind.get(test, 0)
        found = {seed.origin for position, seed in enumerate(self.seeds.plain) if seeds >> position & 1}
        return found | {seed.origin for seed in self.seeds.docstrings}


def _tests_in(walk: Walk[Node]) -> list[Test]:
    return [node for node in walk.reached if isinstance(node, Test)]
