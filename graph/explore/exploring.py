"""Share a budget between the source that a task concerns and what lies around it."""

from typing import Any

from gitrag.graph.explore import surroundings
from gitrag.graph.explore.choosing import (
    Option,
    cut_to_fit,
    fitting,
    in_turns,
    options_for,
    passages_for,
    size_of,
)
from gitrag.graph.explore.evidence import Evidence, gather
from gitrag.graph.explore.mentions import Mentions, mentions_in
from gitrag.graph.explore.report import Exploration, Neighbour, Origin
from gitrag.index.memory.rows import NoteRow
from gitrag.index.memory.shown import notes_on
from gitrag.index.search.budget import BYTES_PER_TOKEN
from gitrag.index.search.passages import Passage
from gitrag.index.search.query import LONGEST_QUERY
from gitrag.index.search.scope import Filters
from gitrag.index.snapshots.snapshot import Snapshot

NOTHING = "No code seems relevant. Try other words or fewer filters; `rag read` also searches the docs."
_SOURCE_SHARE = 0.88  # of the budget
_FRAME = 220  # bytes of the headings of the lists, and of the remarks
_MOST_ROWS = {"paths": 6, "callers": 12, "callees": 12, "tests": 8, "commits": 3}
Row = Neighbour | Origin | NoteRow | list[str]


def explored(snapshot: Snapshot, query: str, filters: Filters, budget: int) -> Exploration:
    mentions = mentions_in(snapshot, query)
    words = " ".join(mentions.words.split()) or query
    evidence = gather(snapshot, words[:LONGEST_QUERY], filters, mentions.paths)
    room = int(budget * BYTES_PER_TOKEN) - _FRAME
    options = options_for(evidence, mentions, room)
    if not options:
        return Exploration(snapshot.label, [], NOTHING)
    chosen = fitting(options, int(room * _SOURCE_SHARE))
    answer = Exploration(snapshot.label, passages_for(chosen))
    if not chosen or chosen[0] is not options[0]:
        chosen, answer.results = options[:1], cut_to_fit(options[0], int(room * _SOURCE_SHARE))
        answer.note = "The best passage was cut to fit. Raise the budget."
    elif mentions.is_only_names and len(chosen) < len(options):
        answer.note = "Not all of the named code fits. Raise the budget."
    elif len(words) > LONGEST_QUERY:
        answer.note = f"Only the first {LONGEST_QUERY:,} characters were searched for."

    # A note may warn of a trap, so notes take their room from the source.
    notes = _notes(snapshot, answer.results)
    while (
        notes
        and len(chosen) > 1
        and _size(answer.results) + sum(map(_row_size, notes)) > room * _SOURCE_SHARE
    ):
        chosen.pop()
        answer.results = passages_for(chosen)
        notes = [note for note in notes if any(note.is_on(p.path, p.start, p.end) for p in answer.results)]
    left = _add_rows(snapshot, answer, {"notes": notes}, room - _size(answer.results))
    _add_rows(snapshot, answer, _around(snapshot, evidence, mentions, chosen, answer.results), left)
    return answer


def _size(passages: list[Passage]) -> int:
    return sum(map(size_of, passages))


def _notes(snapshot: Snapshot, passages: list[Passage]) -> list[NoteRow]:
    return notes_on(snapshot, [(passage.path, passage.start, passage.end) for passage in passages])


def _around(
    snapshot: Snapshot, evidence: Evidence, mentions: Mentions, chosen: list[Option], passages: list[Passage]
) -> dict[str, list[Any]]:
    subjects = surroundings.subjects_of(chosen, mentions)
    return {
        "tests": surroundings.tests_of(snapshot, subjects) or surroundings.similar_tests(evidence),
        "callers": surroundings.callers_of(snapshot, subjects, passages),
        "callees": surroundings.callees_of(snapshot, subjects, passages),
        "paths": surroundings.call_paths_among(snapshot, subjects),
        "commits": surroundings.origins_of(snapshot, evidence, subjects),
    }


def _add_rows(snapshot: Snapshot, answer: Exploration, lists: dict[str, list[Any]], room: int) -> int:
    """Give each list of the answer a row in turn, count those that do not fit, and return the room left."""
    limited = [[(name, row) for row in rows[: _MOST_ROWS.get(name)]] for name, rows in lists.items()]
    for name, row in in_turns(limited):
        if name in ("callers", "callees") and _row_size(row) <= room:
            row.signature = surroundings.signature_of(snapshot, row.id)
        if _row_size(row) <= room:
            room -= _row_size(row)
            getattr(answer, name).append(row)
    for name, rows in lists.items():
        if omitted := len(rows) - len(getattr(answer, name)):
            answer.omitted[name] = omitted
    return room


def _row_size(row: Row) -> int:
    """Bytes, no fewer than it takes to print."""
    match row:
        case Neighbour():
            path, _, name = row.id.partition("::")
            words = [path, str(row.line), row.signature or name, row.subject.partition("::")[2]]
        case Origin():
            words = [row.commit[:10], row.date[:10], row.subject, row.symbol.partition("::")[2]]
        case NoteRow():
            texts = "\n".join([row.text, *row.conflicts]).split("\n")
            return len(f"{row.target}{row.author}".encode()) + 70 + sum(len(t.encode()) + 23 for t in texts)
        case _:
            words = [identifier.partition("::")[2] or identifier for identifier in row]
    return sum(len(word.encode()) + 4 for word in words)
