"""Notes as one snapshot shows them."""

from collections.abc import Iterable, Sequence

from gitrag.index.credentials import shown
from gitrag.index.history.versions import Place
from gitrag.index.memory.anchors import places_of, position_of
from gitrag.index.memory.notes import Note, living, note_log
from gitrag.index.memory.rows import NoteRow
from gitrag.index.snapshots.snapshot import Snapshot

ID_SHOWN = 10


def note_rows(snapshot: Snapshot, notes: Sequence[Note]) -> list[NoteRow]:
    places = places_of(snapshot, [note.latest.anchor for note in notes])
    return [_row(snapshot, note, places.get(note.latest.anchor)) for note in notes]


def _row(snapshot: Snapshot, note: Note, found: Place | None) -> NoteRow:
    entry = note.latest
    place, state, span = position_of(snapshot, entry.anchor, found)
    written_on = Place(entry.anchor.path, entry.anchor.symbol)
    former = written_on.id if written_on != place else ""
    time = entry.time[:19] + "Z"
    return NoteRow(
        note.id[:ID_SHOWN],
        place.id,
        state,
        shown(entry.text),
        entry.author,
        time,
        span,
        former,
        list(map(shown, note.rivals)),
    )


def notes_on(snapshot: Snapshot, spans: Iterable[tuple[str, int, int]]) -> list[NoteRow]:
    """The notes on these lines of these files, and on the files as a whole, to show beside an answer."""
    written = living(note_log(snapshot.repository).read().entries)
    wanted = list(spans) if written else []
    paths = {path for path, _, _ in wanted}
    places = places_of(snapshot, [note.latest.anchor for note in written], paths) if paths else {}
    located = ((note, places.get(note.latest.anchor)) for note in written)
    rows = (_row(snapshot, note, place) for note, place in located if place and place.path in paths)
    return [row for row in rows if any(row.is_on(*span) for span in wanted)]
