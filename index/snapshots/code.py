"""The facts of a snapshot's code files, each read when it is first asked for."""

from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from functools import cached_property

import msgspec

from gitrag.index.languages.facts import Facts, Symbol
from gitrag.index.snapshots.layers import FACTS, ensure, load
from gitrag.index.snapshots.snapshot import Snapshot, SourceFile
from gitrag.index.snapshots.words import files_with
from gitrag.index.store.blocks import Block, Summaries, blocks_of, paths_in
from gitrag.index.store.versions import code_version

_decode = msgspec.msgpack.Decoder(Facts).decode
FEW_FILES = 200  # so few are parsed together, whatever a query needs of them
_SAMPLE = 20


class CodeFacts(Mapping[str, Facts]):
    """By path. `items` and `values` read every file, and a summary spares that."""

    def __init__(self, snapshot: Snapshot, sources: Sequence[SourceFile]) -> None:
        self._snapshot = snapshot
        self.sources = {source[0]: source for source in sources}
        self._loaded: dict[str, Facts] = snapshot.remember("loaded facts", dict)

    def __getitem__(self, path: str) -> Facts:
        source = self.sources[path]
        if path not in self._loaded:
            if payload := self._snapshot.store.get(FACTS.id, [source.key]).get(source.key):
                self._loaded[path] = _decode(payload)
            else:  # others will be missing too, and are best parsed together
                ensure(self._snapshot, [(FACTS, list(self.sources.values()))])
                self._loaded |= load(self._snapshot, FACTS, [source])
        return self._loaded[path]

    def __contains__(self, path: object) -> bool:
        return path in self.sources

    def __iter__(self) -> Iterator[str]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)

    def load(self, paths: Iterable[str]) -> None:
        """Read these files' facts together, which is quicker than one by one."""
        lacking = [self.sources[path] for path in paths if path not in self._loaded]
        self._loaded |= load(self._snapshot, FACTS, lacking)

    def items(self) -> ItemsView[str, Facts]:
        return self._all.items()

    def values(self) -> ValuesView[Facts]:
        return self._all.values()

    @cached_property
    def _all(self) -> dict[str, Facts]:
        self.load(self.sources)
        return {path: self._loaded[path] for path in self.sources}

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_of({path: source[1] for path, source in self.sources.items()})

    @cached_property
    def interfaces(self) -> dict[str, str]:
        return self._summary("interfaces", lambda facts: facts.interface)

    @cached_property
    def problems(self) -> dict[str, str]:
        return self._summary("problems", lambda facts: facts.problem)

    @cached_property
    def is_cold(self) -> bool:
        """Whether there are many files, and a sample says that most have not been parsed."""
        if len(self.sources) <= FEW_FILES:
            return False
        sample = {source.key for source in list(self.sources.values())[:: len(self.sources) // _SAMPLE]}
        return 2 * len(self._snapshot.store.checksums(FACTS.id, sample)) < len(sample)

    def defining(self, ending: str, among: Iterable[str] | None = None) -> list[str]:
        """The files with a symbol whose own name ends so."""
        if among is None and self.is_cold:
            self.load(holders := files_with(self._snapshot, [ending], self.__contains__))
            return [path for path in holders if any(one.name.endswith(ending) for one in self[path].symbols)]
        line, names = f"{ending}\n", self._names
        return [path for path in (names if among is None else among) if line in names[path]]

    @cached_property
    def _names(self) -> dict[str, str]:
        def names(facts: Facts) -> str:
            return "\n".join([*dict.fromkeys(symbol.name.rpartition(".")[2] for symbol in facts.symbols), ""])

        return self._summary("names", names)

    def _summary(self, name: str, of: Callable[[Facts], str]) -> dict[str, str]:
        def compute(blocks: list[Block]) -> Iterator[list[str]]:
            ensure(self._snapshot, [(FACTS, [self.sources[path] for path in paths_in(blocks)])])
            for block in blocks:
                facts = load(self._snapshot, FACTS, [self.sources[path] for path in block.paths])
                yield list(map(of, facts.values()))

        version = code_version(__file__) + FACTS.version
        found = Summaries(self._snapshot.store, f"{name} {version}", list[str]).of(self.blocks, compute)
        return dict(zip(self.sources, (value for values in found for value in values), strict=True))


class PartialFacts(CodeFacts):
    """The facts that have been loaded so far. Another file reads as empty, and is noted in `wanted`."""

    def __init__(self, snapshot: Snapshot, sources: Sequence[SourceFile]) -> None:
        super().__init__(snapshot, sources)
        self.wanted: set[str] = set()

    def __getitem__(self, path: str) -> Facts:
        if self.sources[path].path in self._loaded:
            return self._loaded[path]
        self.wanted.add(path)
        return Facts([Symbol("", "module", 1, 1, -1)], "not loaded")

    def start_round(self, paths: Iterable[str]) -> None:
        self.load(sorted(paths))
        self.wanted = set()


def code_facts(snapshot: Snapshot) -> CodeFacts:
    return snapshot.remember("facts", lambda: CodeFacts(snapshot, snapshot.screen_all("code").sources))
