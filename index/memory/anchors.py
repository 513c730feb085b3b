"""What a note is about, and where that is in a given snapshot."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from gitrag.index import history
from gitrag.index.errors import RagError
from gitrag.index.git.log import Log
from gitrag.index.history.following import descendant, holds, tip_of, uncommitted
from gitrag.index.history.versions import Place, Version
from gitrag.index.memory.entries import CommitId
from gitrag.index.memory.moves import moves_of
from gitrag.index.memory.rows import State
from gitrag.index.paths import name_of
from gitrag.index.snapshots.layers import FACTS
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.store.database import Record
from gitrag.index.store.versions import code_version

_FEW_LOST = 20


class NoteAnchor(msgspec.Struct, frozen=True):
    path: str
    symbol: str
    commit: CommitId  # what was checked out; empty on an unborn branch
    shape: str  # see `Version`
    meaning: str


class Position(NamedTuple):
    place: Place
    state: State
    span: tuple[int, int] | None = None


def anchor_at(snapshot: Snapshot, place: Place) -> NoteAnchor:
    version = Version(snapshot, place.path, snapshot.files[place.path])
    return NoteAnchor(*place, tip_of(snapshot) or "", version.shape(place.name), version.meaning(place.name))


def place_of(snapshot: Snapshot, anchor: NoteAnchor) -> Place | None:
    """What an anchor's file or symbol is called in a snapshot, if it is there."""
    return places_of(snapshot, [anchor]).get(anchor)


def places_of(
    snapshot: Snapshot, anchors: Collection[NoteAnchor], wanted: Collection[str] | None = None
) -> dict[NoteAnchor, Place]:
    """The same for many anchors, without those that are gone. `wanted` are the only files of interest."""
    paths = _present_paths(snapshot, anchors)
    places, lost = {}, []
    for anchor in anchors:
        path = paths.get(anchor)
        if path and (not anchor.symbol or _version(snapshot, path).has(anchor.symbol)):
            places[anchor] = Place(path, anchor.symbol)
        else:
            lost.append(anchor)
    if wanted is not None and len(lost) > _FEW_LOST:
        # Too many to search for. Keep those that left their file or their name here.
        versions = [_version(snapshot, path) for path in wanted if path in snapshot.files]
        names = {_last(name) for version in versions for name in version.symbols}
        names.update(map(name_of, wanted))
        lost = [
            one
            for one in lost
            if paths.get(one) in wanted or (_last(one.symbol) or name_of(one.path)) in names
        ]
    return places | _searched(snapshot, lost)


def _last(symbol: str) -> str:
    return symbol.rpartition(".")[2]


def _present_paths(snapshot: Snapshot, anchors: Collection[NoteAnchor]) -> dict[NoteAnchor, str]:
    """The file of each anchor, under its own name or a later one."""
    moves = moves_of(snapshot, {anchor.path for anchor in anchors if anchor.path not in snapshot.files})
    since = cache(lambda commit: Log(snapshot.repository).descendants(commit, tip_of(snapshot) or ""))
    paths = {}
    for anchor in anchors:
        move = moves.get(anchor.path)
        if anchor.path in snapshot.files:
            paths[anchor] = anchor.path
        # A note that is younger than the move is on another file, which took the old name.
        elif move and move.path and not (move.commits and anchor.commit in since(move.commits[0])):
            paths[anchor] = move.path
    return paths


def _searched(snapshot: Snapshot, anchors: list[NoteAnchor]) -> dict[NoteAnchor, Place]:
    """Search history for each. That is slow, so the results are stored."""
    if not anchors:
        return {}
    layer = f"anchors {code_version(__file__, Path(history.__file__).parent)}{FACTS.version}"
    state = f"{snapshot.fingerprint} {tip_of(snapshot)} {Log(snapshot.repository).is_shallow()}"
    keys = {anchor: f"{state} {anchor}" for anchor in anchors}
    stored, decode = snapshot.store.get(layer, keys.values()), msgspec.msgpack.Decoder(Place | None).decode
    places = {}
    for anchor, key in keys.items():
        if key in stored:
            found = decode(stored[key])
        else:
            place = Place(anchor.path, anchor.symbol)
            found = descendant(snapshot, place, anchor.commit) or _same_shape(snapshot, anchor)
            snapshot.store.put({(layer, key): Record.of(msgspec.msgpack.encode(found))})
        if found:
            places[anchor] = found
    return places


def position_of(snapshot: Snapshot, anchor: NoteAnchor, place: Place | None) -> Position:
    if place is None:
        return Position(Place(anchor.path, anchor.symbol), "missing")
    version = _version(snapshot, place.path)
    same = version.has_shape(place.name, anchor.shape, anchor.symbol)
    same = same or (anchor.meaning or None) == version.meaning(place.name)
    return Position(place, "current" if same else "changed", version.span(place.name) if place.name else None)


def _version(snapshot: Snapshot, path: str) -> Version:
    return snapshot.remember(("version", path), lambda: Version(snapshot, path, snapshot.files[path]))


def _same_shape(snapshot: Snapshot, anchor: NoteAnchor) -> Place | None:
    """For a rename that history does not show: the code was not yet committed, or the clone is shallow."""
    try:
        known = snapshot.repository.tree_files(snapshot.repository.resolve(anchor.commit))
    except RagError:
        known = {}
    if not anchor.shape or holds(snapshot, known, Place(anchor.path, anchor.symbol)):
        return None
    nearby = {*uncommitted(snapshot)[1], *(p for p in snapshot.files if name_of(p) == name_of(anchor.path))}
    if known:
        nearby |= snapshot.files.keys() - known.keys()
    versions = [_version(snapshot, path) for path in sorted(nearby)]
    last = _last(anchor.symbol)
    found = [
        Place(version.path, name)
        for version in versions
        if version.path == anchor.path or last in version.text
        for name in (version.symbols if anchor.symbol else [""])
        if version.has_shape(name, anchor.shape, anchor.symbol)
        and not holds(snapshot, known, Place(version.path, name))
    ]
    return found[0] if len(found) == 1 else None
