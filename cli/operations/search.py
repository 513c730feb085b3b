"""Finding files and passages by what they say."""

from typing import Annotated

import msgspec
from msgspec import Meta

from gitrag.cli.operations.arguments import Exclude, Extensions, Revision, Within
from gitrag.index.documents.anchors import Anchor, documents_at
from gitrag.index.memory.rows import NoteRow
from gitrag.index.search import querylog
from gitrag.index.search.budget import BYTES_PER_TOKEN, packed, tokens_in
from gitrag.index.search.hits import Mode, Ranked
from gitrag.index.search.loading import loading_meanwhile
from gitrag.index.search.passages import Passage, passages_of, snippet_of
from gitrag.index.search.placement import InsertionPoint, kind_asked_for, place_near, without_request
from gitrag.index.search.scope import Filters, Kind
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.snapshots.workspace import Workspace

NOTHING = "Nothing relevant was found. Try other words, fewer filters, or a threshold of 0."
_PASSAGES, _PACKED_PASSAGES = 8, 200
_RERANKED_CHUNKS = 300

Words = Annotated[str, Meta(description="A question in plain words, keywords, or an identifier")]
Top = Annotated[int, Meta(ge=1, le=1000, description="The most results to give")]
Rerank = Annotated[bool, Meta(description="Reorder with a transformer. Slow; needs the rerank extra")]
Budget = Annotated[Annotated[int, Meta(ge=1)] | None, Meta(description="Pack the best into this many tokens")]
Threshold = Annotated[
    Annotated[float, Meta(ge=0, le=1)] | None,
    Meta(description="The least score. Default: all, unless nothing is relevant"),
]


class FileHit(msgspec.Struct):
    path: str
    score: float
    kind: Kind
    symbol: str  # of the best passage, as are the lines
    start: int
    end: int
    line: int  # of the snippet
    snippet: str
    signals: dict[str, float] = {}
    anchor: Anchor | None = None


class FileHits(msgspec.Struct):
    snapshot: str
    results: list[FileHit]
    note: str = ""  # why the answer is empty or cut short


class Passages(msgspec.Struct):
    snapshot: str
    results: list[Passage]
    note: str = ""
    notes: list[NoteRow] = []  # that people left on this code


class Places(msgspec.Struct):
    snapshot: str
    results: list[InsertionPoint]
    note: str = ""


def search(
    workspace: Workspace,
    query: Words,
    top: Top = 10,
    within: Within = (),
    ext: Extensions = (),
    exclude: Exclude = (),
    kind: Kind | None = None,
    mode: Mode = "hybrid",
    threshold: Threshold = None,
    rerank: Rerank = False,
    explain: bool = False,
    rev: Revision = None,
) -> FileHits:
    """Find the files that best match a question or keywords, each with its best line."""
    snapshot = _snapshot(workspace, rev, mode)
    filters = Filters(within, ext, exclude, kind)
    hits = _hits(snapshot, query, top, filters, mode, threshold, rerank, one_per_file=True)
    return file_hits(workspace, snapshot, query, hits, explain)


def file_hits(
    workspace: Workspace, snapshot: Snapshot, query: str, hits: list[Ranked], explain: bool
) -> FileHits:
    passages = _explained(passages_of(snapshot, hits), explain)
    querylog.record(workspace, query, passages)
    results = [
        FileHit(p.path, p.score, p.kind, p.symbol, p.start, p.end, *snippet_of(p, query), p.signals)
        for p in passages
    ]
    documents = documents_at(snapshot, (hit.path for hit in results))
    for hit in results:
        hit.anchor = documents[hit.path].anchor_around(hit.line, hit.start, hit.end)
    return FileHits(snapshot.label, results, "" if results else NOTHING)


def read(
    workspace: Workspace,
    query: Words,
    top: Top | None = None,
    budget: Budget = None,
    within: Within = (),
    ext: Extensions = (),
    exclude: Exclude = (),
    kind: Kind | None = None,
    mode: Mode = "hybrid",
    threshold: Threshold = None,
    rerank: Rerank = False,
    explain: bool = False,
    rev: Revision = None,
) -> Passages:
    """Read the functions, classes and sections that best match a question or keywords."""
    from gitrag.index.memory.shown import notes_on  # slow to load, and `search` shows no notes

    snapshot = _snapshot(workspace, rev, mode)
    top = top or (_PACKED_PASSAGES if budget else _PASSAGES)
    hits = _hits(snapshot, query, top, Filters(within, ext, exclude, kind), mode, threshold, rerank)
    note = "" if hits else NOTHING
    if budget:
        # Room that is left is better left empty than filled with weak matches.
        passages, cut = packed(snapshot, [hit for hit in hits if hit.score >= hits[0].score / 2], budget)
        note = f"The best passage, in {hits[0].path}, was cut to fit. Raise the budget." if cut else note
    else:
        passages = passages_of(snapshot, hits)
    if passages or not hits:  # a budget too small for any hit is no gap in the docs
        querylog.record(workspace, query, passages)
    documents = documents_at(snapshot, (passage.path for passage in passages))
    for passage in passages:
        passage.anchor = documents[passage.path].anchor(passage.start, passage.end)
    notes = notes_on(snapshot, ((passage.path, passage.start, passage.end) for passage in passages))
    if budget and notes and not _make_room(passages, notes, budget):
        notes, note = [], f"{note} Notes on this code did not fit. Raise the budget.".strip()
    return Passages(snapshot.label, _explained(passages, explain), note, notes)


def _make_room(passages: list[Passage], notes: list[NoteRow], budget: int) -> bool:
    """Drop the last passages, and their notes, until both fit. False, and no change, if the first cannot."""
    for count in range(len(passages), 0, -1):
        kept = [note for note in notes if any(note.is_on(p.path, p.start, p.end) for p in passages[:count])]
        size = sum(map(tokens_in, passages[:count])) + len(msgspec.json.encode(kept)) / BYTES_PER_TOKEN
        if size <= budget:
            passages[count:], notes[:] = [], kept
            return True
    return False


def where(
    workspace: Workspace,
    description: Annotated[str, Meta(description="What you want to add")],
    top: Top = 3,
    within: Within = (),
    ext: Extensions = (),
    exclude: Exclude = (),
    kind: Kind | None = None,
    rev: Revision = None,
) -> Places:
    """Suggest the file and the line for something new: next to what is most like it."""
    snapshot = _snapshot(workspace, rev, "hybrid")
    from gitrag.index.search.ranking import rank

    subject = without_request(description)
    filters = Filters(within, ext, exclude, kind or kind_asked_for(subject))
    hits = rank(snapshot, [subject], top, filters, one_per_file=True)
    places = [place_near(snapshot, passage, subject) for passage in passages_of(snapshot, hits)]
    note = "" if places else "Nothing here is like it, so it may need a new file. Or try other words."
    return Places(snapshot.label, places, note)


def _snapshot(workspace: Workspace, rev: str | None, mode: Mode) -> Snapshot:
    """Whatever imports numpy is imported only after this, which loads it while git works."""
    with loading_meanwhile(mode):
        return workspace.snapshot(rev)


def _hits(
    snapshot: Snapshot,
    query: str,
    top: int,
    filters: Filters,
    mode: Mode,
    threshold: float | None,
    rerank: bool,
    one_per_file: bool = False,
) -> list[Ranked]:
    from gitrag.index.search.quotations import merged, quotations
    from gitrag.index.search.ranking import rank

    if not rerank:
        hits = rank(snapshot, [query], top, filters, mode, threshold, one_per_file)
        return merged(quotations(snapshot, query, filters, mode), hits, one_per_file)[:top]
    from gitrag.index.search import reranking

    # The best chunks of the best files, and enough files to fill the answer.
    least = None if threshold is None else 0
    hits = rank(snapshot, [query], max(top, _RERANKED_CHUNKS), filters, mode, least)
    if one_per_file:
        hits += [hit for hit in rank(snapshot, [query], top, filters, mode, least, True) if hit not in hits]
    hits = [hit for hit in reranking.rerank(snapshot, query, hits) if hit.score >= (threshold or 0)]
    return merged(quotations(snapshot, query, filters, mode), hits, one_per_file)[:top]


def _explained(passages: list[Passage], explain: bool) -> list[Passage]:
    return passages if explain else [msgspec.structs.replace(passage, signals={}) for passage in passages]
