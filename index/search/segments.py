"""A segment: the postings and vectors of many blobs, merged so that a query reads only its own terms."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from gitrag.index.search.layers import CHUNKS
from gitrag.index.search.numeric import Floats, Integers, Vectors, np
from gitrag.index.snapshots.layers import Layer, load
from gitrag.index.snapshots.snapshot import Snapshot, SourceFile

_BUCKETS = 512
_VECTOR_ROWS = 1000  # to a part: reading one large part would copy it through fresh memory four times
_BATCH = 500  # blobs in memory at once


def merged_parts(
    snapshot: Snapshot, sources: Sequence[SourceFile], vectors: Layer[bytes] | None
) -> Iterator[tuple[str, bytes]]:
    """Each named part of the segment of these sources."""
    counts, lengths, batches, rows = [], [], [], 0
    for first in range(0, len(sources), _BATCH):
        for blob in load(snapshot, CHUNKS, sources[first : first + _BATCH]).values():
            batches.append(np.frombuffer(blob.postings, np.uint64) + np.uint64(rows << 8))
            counts.append(len(blob.lengths) // 4)
            lengths.append(blob.lengths)
            rows += counts[-1]
    yield "counts", np.array(counts, np.uint32).tobytes()
    yield "lengths", b"".join(lengths)
    postings = np.concatenate(batches)
    del batches
    postings.sort()
    bounds = np.searchsorted(postings, np.arange(1, _BUCKETS, dtype=np.uint64) * np.uint64(2**64 // _BUCKETS))
    for bucket, part in enumerate(np.split(postings, bounds)):
        # Differences, byte plane by byte plane, compress to a quarter.
        steps = np.diff(part, prepend=np.uint64(0)) if len(part) else part
        yield str(bucket), steps.view(np.uint8).reshape(-1, 8).T.tobytes()
    if vectors:
        blobs = list(load(snapshot, vectors, sources).values())
        joined = b"".join(blobs)
        width = len(joined) // max(rows, 1)
        for first in range(0, rows, _VECTOR_ROWS):
            yield f"vectors {first}", joined[first * width : (first + _VECTOR_ROWS) * width]
        yield "sums", np.array(list(map(_length_of_sum, blobs, counts)), np.float32).tobytes()


def _length_of_sum(vectors: bytes, count: int) -> float:
    """Of a blob's unit vectors. Their cosines with a query, summed and divided by it, give their mean's."""
    if count < 2:
        return count
    rows = np.frombuffer(vectors, np.int8).reshape(count, -1).astype(np.float32)
    total = np.einsum("i,ij->j", np.maximum(np.einsum("ij,ij->i", rows, rows), 1) ** -0.5, rows)
    return float(np.einsum("j,j", total, total) ** 0.5)


class Segment:
    def __init__(self, keys: Sequence[str], part: Callable[[str], bytes | memoryview]) -> None:
        self.keys = keys  # of its blobs, in order
        self._read, self._part = part, cache(part)
        self.counts = np.frombuffer(part("counts"), np.uint32).astype(np.int64)  # chunks in each blob
        self.lengths = np.frombuffer(part("lengths"), np.uint32).astype(np.int64)  # tokens in each chunk

    def postings(self, term: int) -> tuple[Integers, Integers]:
        """The rows that hold a term, and the mark of each."""
        planes = np.frombuffer(self._part(str(term * _BUCKETS >> 32)), np.uint8).reshape(8, -1)
        bucket = np.ascontiguousarray(planes.T).view(np.uint64).ravel().cumsum()
        found = (bucket[bucket >> 32 == term] & 0xFFFFFFFF).astype(np.int64)
        return found >> 8, found & 0xFF

    def vectors(self) -> Iterator[Vectors]:
        """Of all rows, in consecutive blocks. They are not kept."""
        for first in range(0, len(self.lengths), _VECTOR_ROWS):
            count = min(_VECTOR_ROWS, len(self.lengths) - first)
            yield np.frombuffer(self._read(f"vectors {first}"), np.int8).reshape(count, -1)

    def sums(self) -> Floats:
        """For each blob, the length of the sum of its chunks' unit vectors."""
        return np.frombuffer(self._part("sums"), np.float32)
