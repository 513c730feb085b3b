"""What a file or a symbol became across one change. Read backwards, the same change tells what it was."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from gitrag.index.git.log import Files
from gitrag.index.history.versions import Place, Version, parse_together
from gitrag.index.languages.table import language_of
from gitrag.index.paths import name_of
from gitrag.index.snapshots.snapshot import Snapshot

_ALIKE = 0.5  # git's own threshold for a renamed file
_VERY_ALIKE = 0.75
_ALIKE_NAMESAKE = 0.3
_DISTINCTIVE = 20  # tokens; shorter code is alike by chance, so it must keep its name or its file
_FEW_FILES = 20  # in a larger change, only files that mention the name are parsed
_Multiset = frozenset[str]  # repeats are numbered, so that sets can be intersected


def differing(first: Files, second: Files) -> tuple[Files, Files]:
    """Two whole lists of files, cut to those that differ."""
    return dict(sorted(first.items() - second.items())), dict(sorted(second.items() - first.items()))


class Lineage:
    def __init__(self, snapshot: Snapshot, origin: Files, result: Files) -> None:
        """`origin` and `result` hold the files that differ."""
        self._snapshot, self._origin, self._result = snapshot, origin, result
        self.was: Callable[[str], Version] = cache(lambda path: Version(snapshot, path, origin[path]))
        self.now: Callable[[str], Version] = cache(lambda path: Version(snapshot, path, result[path]))
        # Each file or symbol that has vanished is compared with each new one.
        self._lines: Callable[[Version], _Multiset] = cache(_lines)
        self._phrases: Callable[[Version, str], _Multiset] = cache(_phrases)
        self._turnover = cache(self._gone_and_new)

    def counterpart(self, place: Place) -> Place | None:
        """Where a place of the origin is in the result. None if it is gone, or if two candidates tie."""
        if place.path not in self._origin:
            return place
        path = place.path if place.path in self._result else self._renamed_file(place.path)
        if path and self.now(path).has(place.name):
            return Place(path, place.name)
        if not place.name or not self.was(place.path).has(place.name):
            return None
        outer, _, last = place.name.rpartition(".")
        if outer and (holder := self.counterpart(Place(place.path, outer))):
            path = holder.path
            if self.now(path).has(f"{holder.name}.{last}"):
                return Place(path, f"{holder.name}.{last}")
        return self._renamed_symbol(place, path)

    def _renamed_file(self, path: str) -> str | None:
        new = [other for other in self._result if other not in self._origin]
        gone = [other for other in self._origin if other not in self._result]
        twins = [other for other in new if self._result[other].blob == self._origin[path].blob]

        def score(old: Place, candidate: Place) -> float:
            same = self._origin[old.path].blob == self._result[candidate.path].blob
            before, after = self.was(old.path), self.now(candidate.path)
            likeness = 1 if same else _likeness(self._lines(before), self._lines(after), _ALIKE)
            return likeness and likeness + _shared_ending(old.path, candidate.path) / 100

        # As git does, take a very similar file of the same name before comparing all files with all.
        ending = f"/{name_of(path)}"
        lost, made = ([Place(other) for other in side if other.endswith(ending)] for side in (gone, new))
        namesake = None if twins else _mutual_best(Place(path), lost, made, score)
        if namesake and score(Place(path), namesake) >= _VERY_ALIKE:
            return namesake.path
        rivals = [Place(other) for other in gone if not twins or self._origin[other] == self._origin[path]]
        found = _mutual_best(Place(path), rivals, map(Place, twins or new), score)
        return found and found.path

    def _renamed_symbol(self, place: Place, home: str | None) -> Place | None:
        was, last = self.was(place.path), place.name.rpartition(".")[2]
        paths = [path for path in self._result if language_of(path).role == language_of(place.path).role]
        if len(paths) > _FEW_FILES:
            paths = [path for path in paths if path == home or last in self.now(path).text]
        gone, new = self._turnover(place.path, home, tuple(paths))

        def score(old: Place, candidate: Place) -> float:
            now = self.now(candidate.path)
            before, after = self._phrases(was, old.name), self._phrases(now, candidate.name)
            if old.name.rpartition(".")[2] == candidate.name.rpartition(".")[2]:
                likeness = _likeness(before, after, _ALIKE_NAMESAKE)
                return likeness and likeness + 0.2
            if len(before) + 2 < _DISTINCTIVE:
                is_same = before == after and was.tokens(old.name) == now.tokens(candidate.name)
                return float(is_same and candidate.path == home)
            return _likeness(before, after, _ALIKE)

        return _mutual_best(place, gone, new, score)

    def _gone_and_new(
        self, former: str, home: str | None, paths: tuple[str, ...]
    ) -> tuple[list[Place], list[Place]]:
        """The symbols that a file, now at `home`, has lost, and those that some files have gained."""
        earlier = {path: former if path == home else path for path in paths}
        olds = {path: self.was(old) for path, old in earlier.items() if old in self._origin}
        parse_together(self._snapshot, [*map(self.now, paths), *olds.values()])
        new = [
            Place(path, name)
            for path in paths
            for name in self.now(path).symbols
            if not (path in olds and olds[path].has(name))
        ]
        gone = [name for name in self.was(former).symbols if not (home and self.now(home).has(name))]
        return [Place(former, name) for name in gone], new


def _mutual_best(
    place: Place, rivals: list[Place], candidates: Iterable[Place], score: Callable[[Place, Place], float]
) -> Place | None:
    """The one candidate that is most like a place, unless it is more like something else that vanished."""
    scores = {candidate: score(place, candidate) for candidate in candidates}
    highest = max(scores.values(), default=0)
    best = [candidate for candidate, value in scores.items() if value == highest]
    if not highest or len(best) > 1 or any(score(rival, best[0]) > highest for rival in rivals):
        return None
    return best[0]


def _multiset(items: Iterable[str]) -> _Multiset:
    """The items hold no line break."""
    counts = Counter(items)
    repeats = [f"{item}\n{n}" for item, count in counts.items() if count > 1 for n in range(1, count)]
    return frozenset([*counts, *repeats])


def _lines(version: Version) -> _Multiset:
    return _multiset(filter(None, map(str.strip, version.text.split("\n"))))


def _phrases(version: Version, name: str) -> _Multiset:
    """Each three tokens in a row, so two fewer than there are tokens."""
    tokens = version.tokens(name)
    return _multiset(map(" ".join, zip(tokens, tokens[1:], tokens[2:], strict=False)))


def _likeness(first: _Multiset, second: _Multiset, least: float) -> float:
    """The share of their items that both have, or 0 if that is below `least`. Often their sizes show it."""
    mean_size = (len(first) + len(second) or 1) / 2
    if min(len(first), len(second)) / mean_size < least:
        return 0
    likeness = len(first & second) / mean_size
    return likeness if likeness >= least else 0


def _shared_ending(first: str, second: str) -> int:
    """How many names at the end of two paths agree: it tells one empty `__init__.py` from another."""
    if name_of(first) != name_of(second) or not first:
        return 0
    return 1 + _shared_ending(first.rpartition("/")[0], second.rpartition("/")[0])
