"""Each file's references, resolved within a snapshot and cached for as long as they still hold."""

import hashlib
import zlib
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, cast

import msgspec

from gitrag.graph import resolve
from gitrag.graph.families import facts_of, visible_to
from gitrag.graph.resolve.interface import BINDS, IN_LIBRARY, Edge, Resolver
from gitrag.index.snapshots.code import CodeFacts, PartialFacts
from gitrag.index.snapshots.layers import FACTS, Records
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.store.blocks import Block, Summaries
from gitrag.index.store.database import Record
from gitrag.index.store.versions import code_version


class _Entry(msgspec.Struct, array_like=True, gc=False):
    """What a query loads of every file's links."""

    digest: bytes  # of its dependencies as they were; its edges are stored under this
    targets: bytes  # a checksum of each, to find the files that may point at a symbol
    has_edges: bool


class _FileRecord(msgspec.Struct, array_like=True, gc=False):
    """What tells whether a file's stored links still hold."""

    dependencies: list[str]
    entry: _Entry


class _BlockRecord(msgspec.Struct, array_like=True, gc=False):
    """The same for a block, whose files depend on much the same."""

    dependencies: list[str]
    digest: bytes
    entries: list[_Entry]


class _Batch(NamedTuple):
    paths: list[str]
    records: Records
    edges: Records


_decode_edges = msgspec.msgpack.Decoder(list[Edge]).decode
_decode_record = msgspec.msgpack.Decoder(_FileRecord).decode
_BATCH = 40  # files
_ROUND = 100  # batches, after which new workers start: what a resolver remembers only grows


def _mark(target: str) -> bytes:
    return zlib.crc32(target.encode()).to_bytes(4)


def _new_resolver(snapshot: Snapshot, family: str, facts: CodeFacts) -> Resolver:
    package = f"{resolve.__name__}.{family.partition(':')[0]}"
    return cast(Resolver, import_module(f"{package}.resolver").create(snapshot, facts))


def resolver_of(snapshot: Snapshot, family: str) -> Resolver:
    return snapshot.remember(
        ("resolver", family), lambda: _new_resolver(snapshot, family, facts_of(snapshot, family))
    )


def link_some(snapshot: Snapshot, family: str, paths: list[str]) -> dict[str, list[Edge]]:
    """The edges of some files, for which only the files that they resolve through are parsed.

    Files are much cheaper to parse together than one by one. So each round links with what is loaded and
    notes what it lacked, until a round lacks nothing.
    """
    facts = PartialFacts(snapshot, list(facts_of(snapshot, family).sources.values()))
    found: dict[str, list[Edge]] = {}
    wanted = set(paths)
    while wanted:
        facts.start_round(wanted)
        resolver = _new_resolver(snapshot, family, facts)
        found = {path: resolver.link(path).edges for path in paths}
        wanted = facts.wanted
    return found


def links_of(snapshot: Snapshot, family: str) -> "Linked":
    return snapshot.remember(("links", family), lambda: Linked(snapshot, family))


class Linked:
    """The links of every file that one resolver owns. A file's edges are read when they are asked for."""

    def __init__(self, snapshot: Snapshot, family: str) -> None:
        self._snapshot, self._family = snapshot, family
        self._store, self._facts = snapshot.store, facts_of(snapshot, family)
        self._digest_of = cache(lambda dependency: self._resolver.digest_of(dependency))
        self._version = code_version(__file__, Path(resolve.__file__).parent) + FACTS.version
        self._edge_layer, self._record_layer = f"edges {self._version}", f"link records {self._version}"
        self.paths = list(self._facts)
        states = Summaries(
            self._store, f"state {family} {self._version}", bytes, visible_to(snapshot, family)
        )
        state = states.whole(lambda: self._resolver.state())
        self._summaries = Summaries(self._store, f"links {family} {self._version}", list[_Entry], state)
        self._summaries.of(self._summaries.missing(self._facts.blocks), self._checked)

    @cached_property
    def _resolver(self) -> Resolver:
        return resolver_of(self._snapshot, self._family)

    @cached_property
    def _entries(self) -> dict[str, _Entry]:
        blocks = self._summaries.of(self._facts.blocks, self._checked)
        return dict(zip(self.paths, chain.from_iterable(blocks), strict=True))

    def edges(self, path: str) -> list[Edge]:
        if not self._entries[path].has_edges:
            return []
        key = self._edge_key(path, self._entries[path])
        if packed := self._store.get(self._edge_layer, [key]).get(key):
            return _decode_edges(packed)
        # Damaged, or pushed out by the links of other revisions.
        batch = self._link_batch([path])
        self._save(batch)
        return [edge for record in batch.edges.values() for edge in _decode_edges(record.payload() or b"")]

    def may_point_at(self, target: str) -> list[str]:
        mark = _mark(target)
        return [path for path, entry in self._entries.items() if mark in entry.targets]

    def _key(self, path: str) -> str:
        return f"{self._facts.sources[path].key} {path}"

    def _edge_key(self, path: str, entry: _Entry) -> str:
        return f"{self._key(path)} {entry.digest.hex()}"

    def _digest(self, dependencies: list[str]) -> bytes:
        joined = "\0".join([*dependencies, *map(self._digest_of, dependencies)])
        return hashlib.sha256(joined.encode()).digest()[:16]

    def _checked(self, blocks: list[Block]) -> list[list[_Entry]]:
        """Reuse each block, or else each file, whose dependencies have stayed. Link the rest."""
        last = Summaries(self._store, f"link blocks {self._family} {self._version}", _BlockRecord)
        found = {
            block.digest: record
            for block, record in zip(blocks, last.stored(blocks), strict=True)
            if record and record.digest == self._digest(record.dependencies)
        }
        doubted = [block for block in blocks if block.digest not in found]
        dependencies: dict[bytes, set[str]] = {block.digest: set() for block in doubted}
        homes, entries = {path: block.digest for block in doubted for path in block.paths}, {}
        for path, record in self._records(doubted):
            entries[path] = record.entry
            dependencies[homes[path]].update(record.dependencies)
        for paths, _, digest in doubted:
            own = sorted(dependencies.pop(digest))
            found[digest] = _BlockRecord(own, self._digest(own), [entries[path] for path in paths])
        last.keep((block, found[block.digest]) for block in doubted)
        return [found[block.digest].entries for block in blocks]

    def _records(self, blocks: list[Block]) -> Iterator[tuple[str, _FileRecord]]:
        stale = []
        for block in blocks:
            keys = {path: self._key(path) for path in block.paths}
            stored = self._store.get(self._record_layer, keys.values())
            for path, key in keys.items():
                record = _decode_record(stored[key]) if key in stored else None
                if record and record.entry.digest == self._digest(record.dependencies):
                    yield path, record
                else:
                    stale.append(path)
        for batch in self._batches([stale[start : start + _BATCH] for start in range(0, len(stale), _BATCH)]):
            self._save(batch)
            for path, packed in zip(batch.paths, batch.records.values(), strict=True):
                yield path, _decode_record(packed.payload() or b"")

    def _link_batch(self, paths: list[str], failure: str = "") -> _Batch:
        batch, encode = _Batch(paths, {}, {}), msgspec.msgpack.encode
        for path in paths:
            edges, dependencies = self._resolver.link(path)
            ends = {edge.target for edge in edges} | {edge.source for edge in edges if edge.kind == BINDS}
            targets = b"".join(sorted(_mark(end) for end in ends if not end.startswith(IN_LIBRARY)))
            entry = _Entry(self._digest(dependencies), targets, bool(edges))
            batch.records[self._record_layer, self._key(path)] = Record.of(
                encode(_FileRecord(dependencies, entry))
            )
            if edges:
                batch.edges[self._edge_layer, self._edge_key(path, entry)] = Record.of(encode(edges))
        return batch

    def _save(self, batch: _Batch) -> None:
        self._store.put(batch.edges, stamped=True)
        self._store.put(batch.records)

    def _batches(self, jobs: list[list[str]]) -> Iterator[_Batch]:
        waiting = iter(self._snapshot.progress(jobs, "Linking"))
        if len(jobs) > 8 and getattr(self._resolver, "forks", False):
            from gitrag.index.store.workers import can_fork, in_workers, worker_count

            for _ in range(0, len(jobs) if can_fork() else 0, size := _ROUND * worker_count() // 2):
                yield from in_workers(self._link_batch, islice(waiting, size))
        yield from map(self._link_batch, waiting)
