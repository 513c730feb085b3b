"""The recorded tests that may notice the changes since a recording, each with the path that leads to it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from gitrag.graph.select.change import Change, FileChange
from gitrag.graph.select.python.nodes import Node
from gitrag.graph.select.reachability import Hop, Walk
from gitrag.graph.select.recorded.code import Code
from gitrag.graph.select.recorded.collected import Collected
from gitrag.graph.select.recorded.edits import Seed, moved_down_or_up
from gitrag.graph.select.recorded.graph import Graph, is_test_method
from gitrag.graph.select.recorded.nodes import (
    Annotations,
    Attribute,
    Creation,
    Docstring,
    Import,
    Member,
    Tests,
    Used,
    Value,
    split_id,
)
from gitrag.graph.select.recorded.recording import Recording, Subject, positions
from gitrag.graph.select.recorded.seeds import Seeds
from gitrag.graph.select.suites import Suite
from gitrag.index.languages.python.elements import (
    READS_ANNOTATIONS,
    READS_ANY_ATTRIBUTE,
    READS_DOCSTRINGS,
    READS_LINE_NUMBERS,
)
from gitrag.index.paths import folders_above


class Cause(NamedTuple):
    """Why some tests are selected."""

    tests: int
    seed: Seed
    path: Sequence[Hop[Node]] = ()  # from the seed's node to what the tests used
    scope: str | None = None  # a folder, file or class, if tests that the recording lacks are meant too


class Impact:
    def __init__(self, recording: Recording, change: Change, suites: Sequence[Suite]) -> None:
        """`change` leads from the recorded tree to the one in question."""
        self.recording, self.change, self.code = recording, change, Code(recording, change)
        self.graph, self.collected = Graph(self.code), Collected(self.code)
        self._seeds = Seeds(self.graph, self.collected, suites)
        self._holding, self._reading = cache(self._walk_from_object), cache(self._walk_from_attribute)

    def unjudged(self, paths: Collection[str]) -> list[FileChange]:
        """The changes, among those to these paths, of which the recording may not show every effect."""
        return [file for file in self.change.files if file.path in paths and not self._seeds.can_judge(file)]

    def causes(self, paths: Collection[str]) -> list[Cause]:
        """For the changes to these paths, the nearest first."""
        files = [file for file in self.change.files if file.path in paths]
        imports: dict[str, Cause] = {}
        causes = list(self._search([seed for file in files for seed in self._seeds.of(file)], imports))
        causes += (cause for file in files for cause in self._of_moved_lines(file.path))
        selected = 0
        for cause in causes:
            selected |= cause.tests
            if cause.scope is not None and self.collected.exists(cause.scope):
                # A new test imports all that the others of its file do.
                selected |= self.recording.tests_in(cause.scope.partition("::")[0])
        for path, cause in imports.items():
            if test := self._test_that_imports(path, selected & ~self.collected.gone):
                causes.append(cause._replace(tests=test))
                selected |= test
        return causes

    def _tests_at(self, node: Node) -> int:
        if isinstance(node, Used):
            return self.recording.tests_using(node.subject)
        return self.recording.tests_in(node.scope) if isinstance(node, Tests) else 0

    def _reaches_every_test(self, node: Node) -> bool:
        """A walk can stop at such a node, for example at code that runs before the first test."""
        is_used_by_all = isinstance(node, Used) and self._tests_at(node) == self.recording.all_tests
        return is_used_by_all or node == Tests("")

    def _tests_in(self, nodes: Iterable[Node]) -> int:
        tests = 0
        for node in nodes:
            tests |= self._tests_at(node)
        return tests

    def _search(self, seeds: list[Seed], imports: dict[str, Cause]) -> Iterator[Cause]:
        """Modules whose import may now fail are added to `imports`."""
        seed_at = {seed.node: seed for seed in reversed(seeds)}
        hops = [Hop(seed.node, doubt=seed.doubt) for seed in seeds]
        walk = Walk(hops, self.graph.dependents, until=self._reaches_every_test)
        further: list[Seed] = []
        for node in walk.reached:
            if not isinstance(node, Used | Tests | Import | Member | Docstring | Annotations):
                continue
            path = walk.path_to(node)
            cause = Cause(self._tests_at(node), seed_at[path[0].node], path)
            if isinstance(node, Tests):
                yield cause._replace(scope=node.scope)
            elif node == walk.stopped_at:
                yield cause._replace(scope="")
            elif cause.tests:
                yield cause
            elif walk.stopped_at is not None:
                continue
            elif isinstance(node, Import):
                imports.setdefault(node.path, cause)
            elif isinstance(node, Member):
                yield from self._of_member(node, cause, imports)
            elif isinstance(node, Docstring | Annotations):
                yield from self._of_description(node, cause, further)
        if further:
            yield from self._search(further, imports)

    def _walk_from_object(self, start: Node) -> Walk[Node]:
        """To every test that may hold an object, or an instance of a class."""

        def dependents(node: Node) -> Iterable[Hop[Node]]:
            if isinstance(node, Member):
                return [Hop(Value(node.path, node.name.partition(".")[0]))]
            return self.graph.dependents(node)

        return Walk([Hop(start)], dependents, until=self._reaches_every_test)

    def _walk_from_attribute(self, name: str) -> Walk[Node]:
        """To every test that may read an attribute of this name, on any object."""

        def dependents(node: Node) -> Iterable[Hop[Node]]:
            if isinstance(node, Member) and not self.graph.is_used_unnamed(node):
                return [Hop(Attribute(node.name.rpartition(".")[2]))]
            return self.graph.dependents(node)

        return Walk([Hop[Node](Attribute(name))], dependents, until=self._reaches_every_test)

    def _of_member(self, member: Member, cause: Cause, imports: dict[str, Cause]) -> Iterator[Cause]:
        """A test must both hold the class or an instance, and read an attribute of this name."""
        if is_test_method(member) or self.graph.is_used_unnamed(member):
            return
        reading = self._reading(member.name.rpartition(".")[2])
        unnamed = self.recording.tests_using(Subject("trait", READS_ANY_ATTRIBUTE))
        if not unnamed and len(reading.reached) == 1:
            return
        holding = self._holding(Value(member.path, member.name.partition(".")[0]))
        holders = self._tests_in(holding.reached)
        for node in reading.reached:
            if tests := self._tests_at(node) & holders:
                yield cause._replace(tests=tests, path=[*cause.path, *reading.path_to(node)])
        for walk, other in ((reading, holding), (holding, reading)):
            for node in walk.reached:
                if isinstance(node, Import) and _may_reach(other, node):
                    imports.setdefault(node.path, cause._replace(path=[*cause.path, *walk.path_to(node)]))
        yield from self._with_trait(READS_ANY_ATTRIBUTE, holders, cause)

    def _of_description(
        self, place: Docstring | Annotations, cause: Cause, further: list[Seed]
    ) -> Iterator[Cause]:
        """A test must hold the object, and read such a thing of some object.

        Code that does so during an import is added to `further`.
        """
        subject = Subject("trait", READS_DOCSTRINGS if isinstance(place, Docstring) else READS_ANNOTATIONS)
        if not self.recording.has(subject):
            return
        path, owner = place.path, place.name.partition(".")[0]
        holding = self._holding(Value(path, owner or "__doc__"))
        yield from self._with_trait(subject.name, self._tests_in(holding.reached), cause)
        for reader in (Creation(*split_id(one)) for one in self.recording.at_import.get(subject, ())):
            if reader == Creation(path, owner) or _may_reach(holding, reader):
                further.append(cause.seed._replace(node=reader))

    def _of_moved_lines(self, path: str) -> Iterator[Cause]:
        if path in self.code.old and self.recording.has(Subject("trait", READS_LINE_NUMBERS)):
            moved = moved_down_or_up(self.code.old[path], self.code.new(path))
            tests = self._tests_in(Used(Subject("code", f"{path}::{name}")) for name in moved)
            yield from self._with_trait(READS_LINE_NUMBERS, tests, Cause(0, Seed(Import(path), path)))

    def _with_trait(self, trait: str, tests: int, cause: Cause) -> Iterator[Cause]:
        subject = Subject("trait", trait)
        if tests := tests & self.recording.tests_using(subject):
            yield cause._replace(tests=tests, path=[*cause.path, Hop(Used(subject))])

    def _test_that_imports(self, module: str, selected: int) -> int:
        """If an import fails before any test starts, one test shows it. None is added if one is selected."""
        recording = self.recording
        if module not in recording.imported_at_start:
            return 0
        importer = recording.modules.get(module, module)
        scopes = (module, importer, *folders_above(importer))
        tests = next(filter(None, (recording.tests_in(scope) & ~self.collected.gone for scope in scopes)), 0)
        if not tests or tests & selected:
            return 0
        quickest = min(
            positions(tests), key=lambda at: (recording.tests[at].doubt, recording.tests[at].seconds)
        )
        return 1 << quickest


def _may_reach(walk: Walk[Node], node: Node) -> bool:
    """A walk that stopped early rules nothing out."""
    return node in walk.reached or walk.stopped_at is not None
