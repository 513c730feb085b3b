"""Notes and checkpoints."""

from collections.abc import Iterable, Sequence
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

from gitrag.cli.operations.arguments import Most, Revision, SymbolName
from gitrag.graph.naming import find_file
from gitrag.graph.places import find_place, folder_named
from gitrag.index.credentials import shown
from gitrag.index.errors import RagError
from gitrag.index.git.command import GitError
from gitrag.index.git.log import Log
from gitrag.index.git.refs import default_remote
from gitrag.index.history.following import tip_of, uncommitted
from gitrag.index.memory import checkpoints as stored_checkpoints
from gitrag.index.memory import notes as stored_notes
from gitrag.index.memory import purging
from gitrag.index.memory.anchors import anchor_at, place_of
from gitrag.index.memory.checkpoints import CheckpointEntry, Kind, checkpoint_log
from gitrag.index.memory.entries import Exchange, checked_text
from gitrag.index.memory.notes import Note, find_note, living, note_log
from gitrag.index.memory.purging import Purged
from gitrag.index.memory.rows import NoteRow
from gitrag.index.memory.shown import ID_SHOWN, note_rows
from gitrag.index.paths import is_under
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.snapshots.workspace import Workspace

T = TypeVar("T")
NoteId = Annotated[str, Meta(description="As listed")]
Seen = Annotated[Sequence[str], Meta(description="Its texts as you read them: newer ones stay")]
Query = Annotated[str, Meta(description="Words to search for. Empty: list")]


class Notes(msgspec.Struct):
    snapshot: str
    notes: list[NoteRow]
    more: bool = False
    note: str = ""


class CheckpointRow(msgspec.Struct):
    id: str
    kind: str
    text: str
    commit: str
    branch: str
    files: list[str]
    author: str
    time: str

    @classmethod
    def of(cls, identifier: str, e: CheckpointEntry) -> "CheckpointRow":
        return cls(
            identifier[:ID_SHOWN],
            e.kind,
            shown(e.text),
            e.commit,
            e.branch,
            e.files,
            e.author,
            e.time[:19] + "Z",
        )


class Checkpoints(msgspec.Struct):
    checkpoints: list[CheckpointRow]
    more: bool = False
    note: str = ""


class Synced(msgspec.Struct):
    remote: str
    refs: list[Exchange]
    conflicts: list[str]  # the ids of notes that two people edited


def _stored(workspace: Workspace, identifier: str) -> Note:
    return find_note(note_log(workspace.repository).read().entries, identifier)


def _as_seen(note: Note, seen: Sequence[str]) -> Note:
    """A note without the versions that were written after the caller read it."""
    versions = {key: entry for key, entry in note.versions.items() if not seen or shown(entry.text) in seen}
    return Note(note.id, versions)


def add_note(workspace: Workspace, symbol: SymbolName, text: str, rev: Revision = None) -> Notes:
    """Leave a note on a file or a symbol."""
    text, snapshot = checked_text(text), workspace.snapshot(rev)
    identifier = stored_notes.create(
        workspace.repository, anchor_at(snapshot, find_place(snapshot, symbol)), text
    )
    return Notes(snapshot.label, note_rows(snapshot, [_stored(workspace, identifier)]))


def edit_note(
    workspace: Workspace,
    id: NoteId,
    text: str | None = None,
    symbol: SymbolName | None = None,
    rev: Revision = None,
    seen: Seen = (),
) -> Notes:
    """Reword or move a note. With neither, confirm that it still holds for its code."""
    note, snapshot = _stored(workspace, id), workspace.snapshot(rev)
    if text is None and note.rivals:
        raise RagError(f"Note {id} has conflicting texts; `rag note list` shows them. Give the text to keep.")
    place = place_of(snapshot, note.latest.anchor) if symbol is None else find_place(snapshot, symbol)
    if place is None and text is None:
        raise RagError(
            f"The code of note {id} is not in {snapshot.label}. Give the note a new target, or delete it."
        )
    anchor = anchor_at(snapshot, place) if place else note.latest.anchor
    stored_notes.replace(
        workspace.repository,
        note if text is None else _as_seen(note, seen),
        anchor,
        note.latest.text if text is None else checked_text(text),
    )
    return Notes(snapshot.label, note_rows(snapshot, [_stored(workspace, note.id)]))


def delete_note(workspace: Workspace, id: NoteId, seen: Seen = ()) -> Notes:
    """Delete a note, and return it as it was."""
    note, snapshot = _stored(workspace, id), workspace.snapshot()
    [row] = note_rows(snapshot, [note])
    stored_notes.replace(workspace.repository, _as_seen(note, seen), note.latest.anchor, "")
    kept = (
        f"Its text stays in the notes' history, which `rag sync` sends. `rag note purge {row.id}` erases it."
    )
    return Notes(snapshot.label, [row], note=kept)


def purge_notes(workspace: Workspace, id: str | None = None) -> Purged:
    """Erase one note, or all deleted ones. It asks the remotes, so no server offers it."""
    return purging.purge_notes(workspace.repository, id)


def purge_checkpoint(workspace: Workspace, id: str) -> Purged:
    return purging.purge_checkpoint(workspace.repository, id)


def notes(
    workspace: Workspace,
    query: Query = "",
    symbol: Annotated[str, Meta(description="Only in this folder, file or symbol")] = "",
    top: Most = 100,
    rev: Revision = None,
) -> Notes:
    """List or search the notes."""
    snapshot, contents = workspace.snapshot(rev), note_log(workspace.repository).read()
    rows = note_rows(snapshot, living(contents.entries))
    rows.sort(key=lambda row: (row.target.partition("::")[0], row.lines or (0, 0)))
    if within := folder_named(symbol):
        if not any(_holds(within, name) for name in (*snapshot.files, *(row.target for row in rows))):
            within = find_place(snapshot, symbol).id
        rows = [row for row in rows if _holds(within, row.target)]
    rows = _searched(query, [(row, "\n".join([row.text, *row.conflicts]), row.target) for row in rows])
    return Notes(snapshot.label, rows[:top], len(rows) > top, _unreadable(contents.unreadable))


def _holds(outer: str, inner: str) -> bool:
    return is_under(inner, outer) or inner.startswith(f"{outer}." if "::" in outer else f"{outer}::")


def _searched(query: str, texts: list[tuple[T, str, str]]) -> list[T]:
    if not query.strip():
        return [row for row, _, _ in texts]
    from gitrag.index.history.relevance import profile_of, ranked

    return [
        texts[place][0] for place, _ in ranked(query, [profile_of(text, keys) for _, text, keys in texts])
    ]


def _unreadable(count: int) -> str:
    if not count:
        return ""
    return f"Entries that this release cannot read: {count}. They are kept; upgrade rag to see them."


def add_checkpoint(
    workspace: Workspace,
    kind: Kind,
    text: str,
    files: Annotated[Sequence[str], Meta(description="Default: the files with uncommitted changes")] = (),
    rev: Revision = None,
) -> Checkpoints:
    """Record a decision, milestone, blocker or hand-off at the current commit."""
    text, snapshot = checked_text(text), workspace.snapshot(rev)
    before, after = uncommitted(snapshot)
    paths = [_known_path(snapshot, file, before) for file in files] or sorted(before | after)
    commit = tip_of(snapshot) or ""
    Log(workspace.repository).require_commit(commit)
    created = stored_checkpoints.create(workspace.repository, kind, text, commit, list(dict.fromkeys(paths)))
    return Checkpoints([CheckpointRow.of(*created)])


def withdraw_checkpoint(workspace: Workspace, id: str) -> Checkpoints:
    """Withdraw a mistaken checkpoint, for everyone after a sync, and return it as it was."""
    entries = stored_checkpoints.standing(checkpoint_log(workspace.repository).read().entries)
    identifier = purging.one_of(entries, id, "checkpoint")
    stored_checkpoints.withdraw(workspace.repository, identifier)
    return Checkpoints([CheckpointRow.of(identifier, entries[identifier])])


def _known_path(snapshot: Snapshot, typed: str, committed: Iterable[str]) -> str:
    path = folder_named(typed)
    if path and any(is_under(known, path) for known in (*snapshot.files, *committed)):
        return path
    if found := find_file(snapshot, path):
        return found
    raise RagError(
        f"There is no file or folder {typed} in {snapshot.label}. Paths start at the repository's root."
    )


def checkpoints(
    workspace: Workspace,
    query: Query = "",
    kind: Kind | None = None,
    file: Annotated[str, Meta(description="Only those tied to this file or folder")] = "",
    top: Most = 20,
) -> Checkpoints:
    """List the checkpoints, newest first, or search them."""
    contents, path = checkpoint_log(workspace.repository).read(), folder_named(file)
    rows = [
        CheckpointRow.of(identifier, entry)
        for identifier, entry in reversed(stored_checkpoints.standing(contents.entries).items())
        if kind in (None, entry.kind)
        and (not path or any(is_under(tied, path) or is_under(path, tied) for tied in entry.files))
    ]
    rows = _searched(query, [(row, row.text, " ".join([row.kind, *row.files])) for row in rows])
    return Checkpoints(rows[:top], len(rows) > top, _unreadable(contents.unreadable))


def sync(workspace: Workspace, remote: str | None = None, push: bool = True) -> Synced:
    """Merge a remote's notes and checkpoints with ours, and send it the result."""
    repository = workspace.repository
    remote = remote or default_remote(repository.home)
    try:
        exchanges = [log(repository).sync(remote, push) for log in (note_log, checkpoint_log)]
    except GitError as error:
        raise RagError(
            f"Could not sync with {remote}; nothing here was lost. Check the remote and your access to it, "
            f"or pass --no-push to receive only.\n{error}"
        ) from None
    written = living(note_log(repository).read().entries)
    return Synced(remote, exchanges, [note.id[:ID_SHOWN] for note in written if note.rivals])
