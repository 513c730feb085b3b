"""The pack: the stored segments of one recent snapshot, which every snapshot near it reuses.

Blobs that the pack lacks are merged in memory, so an edit writes nothing here. When they are too many the
pack is written anew, over the old one. It only saves time: no answer depends on what it holds.
"""

import hashlib
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec

from gitrag.index.documents.anchors import has_outline
from gitrag.index.search.layers import CHUNKS, vector_layer
from gitrag.index.search.scope import searchable
from gitrag.index.snapshots.layers import FACTS, Layer, Needs, ensure
from gitrag.index.snapshots.snapshot import Snapshot, SourceFile
from gitrag.index.store.database import Record, Store
from gitrag.index.store.versions import code_version

LAYER = "search pack"  # its keys are places, not blobs, and each record starts with a stamp of its inputs
LOOSE_BLOBS = 200  # or one in 30, if that is more
SEGMENT_BLOBS = 8000
_VERSION = CHUNKS.version + code_version(__file__, Path(__file__).with_name("segments.py"))
Parts = Callable[[str], bytes | memoryview]


class PackChanged(Exception):
    """A part is damaged, or another process has written a new pack."""


class Contents(msgspec.Struct, array_like=True):
    vectors: str  # the id of their layer, if it holds any
    segments: list[list[str]]  # the keys of each one's blobs


def stamp_of(*inputs: object) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode([_VERSION, inputs])).digest()


def stamped(stamp: bytes, payload: bytes, compress: bool = True) -> Record:
    payload = stamp + payload
    return Record.of(payload) if compress else Record(zlib.crc32(payload), zlib.compress(payload, 0))


def read_stamped(store: Store, key: str, stamp: bytes) -> memoryview | None:
    payload = store.get(LAYER, [key]).get(key, b"")
    return memoryview(payload)[len(stamp) :] if payload.startswith(stamp) else None


def search_needs(searched: Sequence[SourceFile]) -> Needs:
    return _needs(searched, vector_layer())


def _needs(sources: Sequence[SourceFile], vectors: Layer[bytes] | None) -> Needs:
    # A hit's anchor needs its document's outline, which cutting chunks computes anyway.
    outlines = (FACTS, list(filter(has_outline, sources)))
    return [outlines, (CHUNKS, sources), *([(vectors, sources)] if vectors else [])]


def prepare(snapshot: Snapshot, keys: set[str]) -> None:
    """Write the pack now, if the next search of these blobs would."""
    vectors = vector_layer()
    if not _suits(_contents(snapshot.store), keys, vectors):
        _write(snapshot, vectors)


def segments_for(
    snapshot: Snapshot, paths: dict[str, str], vectors: Layer[bytes] | None, anew: bool = False
) -> list[tuple[list[str], Parts]]:
    """Segments that between them hold each blob once: their keys, and a reader of their parts.

    `paths` has a path for each blob's key.
    """
    keys = set(paths)
    contents = _contents(snapshot.store) if len(keys) > LOOSE_BLOBS else Contents("", [])
    if anew:
        _write(snapshot, vectors)
        contents = Contents("", [])  # what was just written may be replaced again at any moment
    elif not _suits(contents, keys, vectors):
        contents = _write(snapshot, vectors)
    found = [
        (held, _reader(snapshot.store, place, stamp_of(held, contents.vectors)))
        for place, held in enumerate(contents.segments)
    ]
    if loose := keys.difference(*contents.segments):
        from gitrag.index.search.segments import merged_parts

        for sources in _batches(
            snapshot, snapshot.screen(sorted(map(paths.__getitem__, loose))).sources, vectors
        ):
            parts = dict(merged_parts(snapshot, sources, vectors))
            found.append(([source.key for source in sources], parts.__getitem__))
    return found


def _contents(store: Store) -> Contents:
    payload = read_stamped(store, "contents", stamp_of())
    return msgspec.msgpack.decode(payload, type=Contents) if payload else Contents("", [])


def _suits(contents: Contents, keys: set[str], vectors: Layer[bytes] | None) -> bool:
    if len(keys) <= LOOSE_BLOBS:
        return True
    loose, held = len(keys.difference(*contents.segments)), sum(map(len, contents.segments))
    has_vectors = vectors is None or contents.vectors == vectors.id
    return has_vectors and loose <= max(LOOSE_BLOBS, len(keys) // 30) and held <= 2 * len(keys)


def _batches(
    snapshot: Snapshot, sources: Iterable[SourceFile], vectors: Layer[bytes] | None
) -> list[Sequence[SourceFile]]:
    distinct = list({source.key: source for source in sources}.values())
    ensure(snapshot, _needs(distinct, vectors))
    return [distinct[first : first + SEGMENT_BLOBS] for first in range(0, len(distinct), SEGMENT_BLOBS)]


def _write(snapshot: Snapshot, vectors: Layer[bytes] | None) -> Contents:
    from gitrag.index.search.segments import merged_parts

    contents = Contents(vectors.id if vectors else "", [])
    for place, sources in enumerate(_batches(snapshot, searchable(snapshot).sources, vectors)):
        contents.segments.append([source.key for source in sources])
        stamp = stamp_of(contents.segments[-1], contents.vectors)
        # Every query reads all the vectors, and inflating them would take longer than searching them.
        records = {
            (LAYER, f"{place} {name}"): stamped(stamp, part, compress=not name.startswith("vectors"))
            for name, part in merged_parts(snapshot, sources, vectors)
        }
        snapshot.store.put(records)
    snapshot.store.put({(LAYER, "contents"): stamped(stamp_of(), msgspec.msgpack.encode(contents))})
    return contents


def _reader(store: Store, place: int, stamp: bytes) -> Parts:
    def part(name: str) -> memoryview:
        payload = read_stamped(store, f"{place} {name}", stamp)
        if payload is None:
            raise PackChanged
        return payload

    return part
