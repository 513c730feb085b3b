"""How many single tests a selection holds, of how many. A test with parameters counts once."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from gitrag.graph.select.python.units import ECOSYSTEM, test_id, units_of
from gitrag.graph.select.suites import ECOSYSTEMS, Suite, Target, Verdict
from gitrag.index.languages.source import Source
from gitrag.index.paths import folders_above
from gitrag.index.snapshots.layers import Layer, load
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.store.versions import code_version

# Outside Python, a test is counted by how it is declared, so one that a loop makes counts once.
_DECLARATION = re.compile(
    rb"^func (?:Test|Example|Fuzz)|^\s*#\[(?:\w+::)*(?:test|rstest)\b|@(?:Parameterized|Repeated)?Test\b"
    rb"|^\s*(?:await )?(?:it|test)(?:\.(?:each|for|only|skip|concurrent|todo|fails))*\s*[(`]",
    re.MULTILINE,
)


def count_declarations(source: Source) -> int:
    return len(_DECLARATION.findall(source.data))


DECLARED_TESTS = Layer("declared tests", code_version(__file__), int, count_declarations)


class Count(NamedTuple):
    tests: int = 0
    seconds: float = 0.0  # as recorded

    def plus(self, other: "Count") -> "Count":
        return Count(self.tests + other.tests, self.seconds + other.seconds)


def in_words(selected: Count, total: Count) -> str:
    """As in "41 of 1,755 tests (2%), about 3 s of 52 s". Only none is 0%, and only all is 100%."""
    percent = round(100 * selected.tests / total.tests) if total.tests else 0
    if 0 < selected.tests < total.tests:
        percent = min(max(percent, 1), 99)
    tests = f"{selected.tests:,} of {total.tests:,} test{'' if total.tests == 1 else 's'} ({percent}%)"
    if not total.seconds:
        return tests
    return f"{tests}, about {_duration(selected.seconds)} of {_duration(total.seconds)}"


def _duration(seconds: float) -> str:
    if seconds >= 180:
        return f"{seconds / 60:,.0f} min"
    return f"{seconds:.0f} s" if seconds >= 1 or not seconds else f"{max(seconds, 0.1):.1f} s"


class Counts:
    """For one suite."""

    def __init__(self, snapshot: Snapshot, suite: Suite, verdict: Verdict) -> None:
        self._suite = suite
        self._by_scope: dict[str, Count] = {}
        self._known = Count()
        if suite.ecosystem != ECOSYSTEM:
            self._by_scope = {name: Count(tests) for name, tests in _declared(snapshot, suite).items()}
            self._known = Count(sum(count.tests for count in self._by_scope.values()))
            return
        self._add(_python_tests(snapshot, suite, verdict))

    def _add(self, seconds: Mapping[str, float]) -> None:
        for test, own in seconds.items():
            one, scope = Count(1, own), test
            self._known = self._known.plus(one)
            while scope:
                self._by_scope[scope] = self._by_scope[scope].plus(one) if scope in self._by_scope else one
                scope = scope.rpartition("::")[0]

    def scope(self, target: Target) -> str:
        return test_id(self._suite, target) if self._suite.ecosystem == ECOSYSTEM else target.id

    def of(self, target: Target) -> Count:
        """A test that is new, or inherited, may be known only as a target."""
        is_single = self.scope(target) != target.path and self._suite.ecosystem == ECOSYSTEM
        return self._by_scope.get(self.scope(target), Count(int(is_single)))

    def selected(self, targets: Collection[Target]) -> Count:
        counts = list(map(self.of, targets))
        return Count(sum(count.tests for count in counts), sum(count.seconds for count in counts))

    def total(self, targets: Collection[Target]) -> Count:
        """With those of these targets that were not known."""
        return self._known.plus(
            self.selected([one for one in targets if self.scope(one) not in self._by_scope])
        )


def _python_tests(snapshot: Snapshot, suite: Suite, verdict: Verdict) -> dict[str, float]:
    """With their seconds. A file of which a recording lacks tests has those that a scan finds."""
    recorded = {test: seconds for test, seconds in verdict.seconds.items() if "::" in test}
    paths = {target.path for target in (verdict.targets if verdict.seconds else suite.targets)}
    unknown = paths - {test.partition("::")[0] for test in recorded}
    unknown |= verdict.seconds.keys() - recorded.keys()
    units = units_of(snapshot).get(suite.directory, ()) if unknown else ()
    return {unit.id: verdict.seconds.get(unit.id, 0.0) for unit in units if unit.path in unknown} | recorded


def _declared(snapshot: Snapshot, suite: Suite) -> dict[str, int]:
    """By target, which may be a file or a folder. Each has at least one test."""
    by_path = {target.path: target.id for target in suite.targets}
    owners = {}
    for source in snapshot.screen_all("code").sources:
        is_go_test = source.language.name != "go" or source.path.endswith("_test.go")
        if source.language.name in ECOSYSTEMS[suite.ecosystem] and is_go_test:
            path = next(
                (path for path in (source.path, *folders_above(source.path)) if path in by_path), None
            )
            if path is not None:
                owners[source] = by_path[path]
    counts = dict.fromkeys((target.id for target in suite.targets), 0)
    for source, count in zip(owners, load(snapshot, DECLARED_TESTS, list(owners)).values(), strict=True):
        counts[owners[source]] += count
    return {name: max(count, 1) for name, count in counts.items()}
