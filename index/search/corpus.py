"""One snapshot's searchable files as arrays. Segments hold other blobs too; nothing here counts those."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import TypeVar

from gitrag.index.search.catalogue import catalogue_of
from gitrag.index.search.labels import path_vectors
from gitrag.index.search.numeric import Floats, Integers, Vectors, np
from gitrag.index.search.pack import PackChanged, segments_for
from gitrag.index.search.segments import Segment
from gitrag.index.snapshots.layers import Layer
from gitrag.index.snapshots.snapshot import Snapshot

T = TypeVar("T")
_VERSION_FOLDER = re.compile(r"(?<![^/])v([0-9]{1,3})/")


def _joined(arrays: list[Integers]) -> Integers:
    return np.concatenate([np.zeros(0, np.int64), *arrays])


def _cosines(vectors: Vectors, query: Vectors) -> Floats:
    from gitrag.index.search.similarity import cosines_to

    return cosines_to(query, vectors)


class Corpus:
    """A *row* is a chunk in the segments and a *blob* a file's contents there.

    A *file* is a path of the snapshot, and a *chunk* one of its chunks. Both are numbered in order of path
    and line. Two files with the same contents share a blob and its rows.
    """

    def __init__(self, snapshot: Snapshot, vectors: Layer[bytes] | None, anew: bool = False) -> None:
        catalogue = catalogue_of(snapshot)
        self._store = snapshot.store
        self.paths = catalogue.paths
        self.classes = np.frombuffer(catalogue.classes, np.uint8)
        self._path_terms = np.frombuffer(catalogue.path_terms, np.uint32).reshape(-1, 2)
        self._term_ends = np.frombuffer(catalogue.term_counts, np.uint32).cumsum(dtype=np.int64)
        paths = dict(zip(catalogue.keys, catalogue.paths, strict=True))
        self._segments = [Segment(*s) for s in segments_for(snapshot, paths, vectors, anew)]
        self._recent_postings = lru_cache(64)(self._postings)  # several signals ask for the same terms
        self._was_queried, self._kept_vectors = False, list[Vectors]()
        places = {key: blob for blob, key in enumerate(k for s in self._segments for k in s.keys)}
        counts = _joined([segment.counts for segment in self._segments])

        self.blob_of_file = np.array([places[key] for key in catalogue.keys], np.int64)
        self.blob_of_row = np.repeat(np.arange(len(counts)), counts)
        self.live_blobs = np.bincount(self.blob_of_file, minlength=len(counts)) > 0
        self.live_rows = self.live_blobs[self.blob_of_row]
        self.row_lengths = _joined([segment.lengths for segment in self._segments])
        self.blob_lengths = np.bincount(self.blob_of_row, self.row_lengths, len(counts))

        self.chunk_counts = counts[self.blob_of_file]
        self.first_chunk = self.chunk_counts.cumsum() - self.chunk_counts
        self.file_of_chunk = np.repeat(np.arange(len(self.paths)), self.chunk_counts)
        shifts = (counts.cumsum() - counts)[self.blob_of_file] - self.first_chunk
        self.row_of_chunk = np.arange(len(self.file_of_chunk)) + shifts[self.file_of_chunk]

    def postings(self, term: int) -> tuple[Integers, Integers]:
        """The snapshot's rows that hold a term, and the mark of each."""
        return self._recent_postings(term)

    def _postings(self, term: int) -> tuple[Integers, Integers]:
        found, first = [], 0
        for segment in self._segments:
            rows, marks = segment.postings(term)
            found.append((rows + first, marks))
            first += len(segment.lengths)
        rows, marks = _joined([rows for rows, _ in found]), _joined([marks for _, marks in found])
        live = self.live_rows[rows]
        return rows[live], marks[live]

    def path_postings(self, term: int) -> tuple[Integers, Integers]:
        """The files with a term in their path, and 1 for each that has it in its own name."""
        found = np.flatnonzero(self._path_terms[:, 0] == term)
        return self._term_ends.searchsorted(found, "right"), self._path_terms[found, 1].astype(np.int64)

    @cached_property
    def superseded(self) -> dict[int, list[int]]:
        """The files in a folder such as `v1/` that has a later one beside it, by that folder's number."""
        folders = [
            (path[: found.start()], int(found[1]), file)
            for file, path in enumerate(self.paths)
            if "v" in path and (found := _VERSION_FOLDER.search(path))
        ]
        latest = {parent: version for parent, version, _ in sorted(folders)}
        files: dict[int, list[int]] = {}
        for parent, version, file in folders:
            if version < latest[parent]:
                files.setdefault(version, []).append(file)
        return files

    def _vectors(self) -> Iterable[Vectors]:
        """Kept from the second search on. For one alone, it is quicker to read each block over the last."""
        blocks = (block for segment in self._segments for block in segment.vectors())
        if self._was_queried and not self._kept_vectors:
            self._kept_vectors = list(blocks)
        self._was_queried = True
        return self._kept_vectors or blocks

    def cosines(self, *queries: Vectors) -> list[Floats]:
        """Each chunk's similarity to each query, from one pass over the vectors."""
        by_row: list[list[Floats]] = [[np.zeros(0)] for _ in queries]
        for vectors in self._vectors():
            for found, query in zip(by_row, queries, strict=True):
                found.append(_cosines(vectors, query))
        return [np.concatenate(found)[self.row_of_chunk] for found in by_row]

    def file_cosines(self, cosines: Floats) -> Floats:
        """The similarity of the mean of each file's chunks, given that of each chunk."""
        sums = np.concatenate([segment.sums() for segment in self._segments])[self.blob_of_file]
        means: Floats = np.bincount(self.file_of_chunk, cosines, len(self.paths)) / np.maximum(sums, 1)
        return means

    def path_cosines(self, query: Vectors) -> Floats:
        return _cosines(self._path_vectors, query)

    @cached_property
    def _path_vectors(self) -> Vectors:
        return path_vectors(self._store, self.paths)

    def best_of_file(self, values: Floats) -> Floats:
        """The greatest of each file's values, given one for each chunk."""
        best, filled = np.zeros(len(self.paths)), self.chunk_counts > 0
        best[filled] = np.maximum.reduceat(values, self.first_chunk[filled])
        return best


def with_corpus(snapshot: Snapshot, vectors: Layer[bytes] | None, use: Callable[[Corpus], T]) -> T:
    key = ("search corpus", vectors and vectors.id)
    try:
        return use(snapshot.remember(key, lambda: Corpus(snapshot, vectors)))
    except PackChanged:
        snapshot.memory[key] = Corpus(snapshot, vectors, anew=True)
        return use(snapshot.memory[key])
