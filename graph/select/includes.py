"""Data that includes other data, as templates and schemas do."""

from collections.abc import Iterable

from gitrag.index.paths import folder_of, name_of
from gitrag.index.snapshots.layers import MENTIONS, load
from gitrag.index.snapshots.snapshot import Snapshot

_KINDS = ((".json", ".yaml", ".yml"), (".xml", ".xsd", ".xsl", ".xslt", ".wsdl"))


def includers(snapshot: Snapshot, paths: Iterable[str], others: tuple[str, ...] = ()) -> dict[str, list[str]]:
    """For each file, those of its kind, or with one of the other suffixes, that name it, however indirectly.

    One that names several files with the same suffix is listed for the first. That keeps the work linear.
    """
    listed: dict[str, set[str]] = {}
    return {path: _includers(snapshot, path, others, listed) for path in paths}


def _includers(
    snapshot: Snapshot, path: str, others: tuple[str, ...], listed: dict[str, set[str]]
) -> list[str]:
    _, dot, suffix = name_of(path).rpartition(".")
    if not dot:
        return []
    suffixes = next((kind for kind in _KINDS if dot + suffix in kind), (dot + suffix,)) + others
    naming = snapshot.remember(("includers", suffixes), lambda: _naming(snapshot, suffixes))
    found, seen = [path], listed.setdefault(suffix, set())
    for included in found:
        name = name_of(included)
        stem = name.removesuffix(dot + suffix)
        # A template is included without its suffix, but a bare word needs its folder to count as a path.
        words = (name, f"{name_of(folder_of(included))}/{stem}", f"./{stem}", f"../{stem}")
        fresh = [other for word in words for other in naming.get(word, ()) if other not in seen]
        seen.update(fresh)
        found += dict.fromkeys(fresh)
    return found[1:]


def _naming(snapshot: Snapshot, suffixes: tuple[str, ...]) -> dict[str, list[str]]:
    """Files by the last step, and the last two, of each path in them."""
    sources = snapshot.screen([path for path in snapshot.files if path.endswith(suffixes)]).sources
    naming: dict[str, list[str]] = {}
    for path, words in load(snapshot, MENTIONS, sources).items():
        for ending in {"/".join(word.split("/")[-steps:]) for word in words for steps in (1, 2)}:
            naming.setdefault(ending, []).append(path)
    return naming
