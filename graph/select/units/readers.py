"""Which code may read or start a file: it names the file or its folder, embeds it, or lists any folder."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from gitrag.graph.select.change import Change, FileChange
from gitrag.graph.select.files import is_prose, matters_only_if_named
from gitrag.graph.select.includes import includers
from gitrag.graph.select.manifests.kinds import ecosystem_of
from gitrag.graph.select.strings import Match, Strings, steps_of
from gitrag.graph.select.units.nodes import Unit
from gitrag.index.languages.lexical import LexicalFacts, extract_lexical_facts
from gitrag.index.languages.table import language_of
from gitrag.index.paths import (
    folder_of,
    folders_above,
    folders_of,
    followed,
    is_test_code,
    is_test_data,
    is_under,
)
from gitrag.index.snapshots.layers import FACTS, Layer, load
from gitrag.index.snapshots.snapshot import Snapshot

LEXICAL_FACTS = Layer("lexical facts", FACTS.version, LexicalFacts, extract_lexical_facts)
_CLIMBS = re.compile(r"[./*]*\.\.[./]*(?:\*.*)?")
_COMMANDS = {"python": "python", "python3": "python", "node": "javascript", "go": "go", "cargo": "rust"}


def lexical_facts_of(snapshot: Snapshot, paths: Sequence[str]) -> dict[str, LexicalFacts]:
    sources, skipped = snapshot.screen(paths)
    return dict.fromkeys(skipped, LexicalFacts(known=False)) | load(snapshot, LEXICAL_FACTS, sources)


class Reader(NamedTuple):
    """A source file, or one definition in it."""

    path: str
    unit: Unit  # what is affected if something that it reads changes
    home: str  # the folder of its package, crate or module
    project: str  # the folder of the project around that
    lexical: LexicalFacts
    opens_code: bool  # it could load, start or list source files that it is given the name of

    @property
    def is_test(self) -> bool:
        return self.lexical.has_tests or is_test_code(self.path)


class Reading(NamedTuple):
    """One way to get at a file. The files of a folder share one, which keeps the edges few."""

    way: Unit
    readers: list[Reader]
    note: str  # what the readers do
    is_guess: bool = False


def _path(reader: Reader) -> str:
    return reader.path


def _climbs(string: str) -> bool:
    return ".." in string and _CLIMBS.fullmatch(string) is not None


class Readers:
    def __init__(self, snapshot: Snapshot, readers: Sequence[Reader]) -> None:
        self._snapshot = snapshot
        self._homes = {reader.home for reader in readers}
        self._by_string: dict[str, list[Reader]] = defaultdict(list)
        # A file with a string such as ".." may build a path to anywhere from its other strings.
        self._climbing = {r.path for r in readers if any(map(_climbs, r.lexical.strings))}
        self._from_anywhere: dict[str, list[Reader]] = defaultdict(list)  # those files, by string
        self._embedding: dict[str, list[Reader]] = defaultdict(list)  # by glob
        self._listing: dict[str, list[Reader]] = defaultdict(list)  # by the folder that they may walk
        self._starting: dict[str, list[Reader]] = defaultdict(list)  # by the language of the program
        self._readings: dict[tuple[Match, bool], Reading] = {}
        for reader in sorted(readers, key=_path):
            self._add(reader)
        self._strings = Strings(self._by_string, snapshot.files)

    def _add(self, reader: Reader) -> None:
        places = [followed(reader.home, glob) for glob in reader.lexical.embeds]
        for string in reader.lexical.strings:
            self._by_string[string].append(reader)
            if reader.path in self._climbing:
                self._from_anywhere[string].append(reader)
            if string.startswith("../") and reader.lexical.handles_paths and not _climbs(string):
                places.append(self._built_from(string, reader.home))
            if reader.lexical.starts_processes:
                language = language_of(string).name if "." in string else _COMMANDS.get(string.strip(), "")
                self._starting[language].append(reader)
        for place in filter(None, places):
            self._embedding[place].append(reader)
        if reader.lexical.lists_folders == "any folder" and reader.is_test:
            self._listing["" if reader.path in self._climbing else reader.project].append(reader)

    def _built_from(self, string: str, home: str) -> str | None:
        """A path that git does not hold, in another folder, is taken to be built from that folder."""
        path = followed(home, string)
        if path is None or "*" in path or path in self._snapshot.files or path in self._folders:
            return None
        folder = next(folder for folder in folders_above(path) if folder in self._folders)
        return None if is_under(home, folder) else folder

    @cached_property
    def _folders(self) -> set[str]:
        return folders_of(self._snapshot.files)

    def of_change(self, file: FileChange, including: list[str], is_own_language: bool) -> Iterator[Reading]:
        for path in (file.path, *including):
            yield from self.of(path)
        language = file.language.name
        if file.language.role == "code" and not is_own_language and not file.is_cosmetic:
            # What such a program imports is not followed.
            note = f"starts a {language} program, which may use any {language} file"
            yield Reading(Unit("programs", "", language, False), self._starting[language], note, True)

    def of(self, path: str) -> Iterator[Reading]:
        is_code = language_of(path).role == "code" and not is_test_data(path)
        for match in self._strings.naming(path):
            if (match, is_code) not in self._readings:
                found = self._meaning(match, path, is_code)
                way = Unit("path of code" if is_code else "path", match.named, match.string, False)
                self._readings[match, is_code] = Reading(way, found, f"names {match.named}")
            if self._readings[match, is_code].readers:
                yield self._readings[match, is_code]
        for glob, readers in self._embedding.items():
            steps, names = glob.split("/"), path.split("/")
            if len(names) >= len(steps) and all(map(fnmatchcase, names, steps)):
                yield Reading(Unit("embedded", glob, "", False), readers, f"embeds or reads {glob}")
        for folder in filter(self._listing.__contains__, folders_above(path)):
            note = "lists folders that no string names, so it may read any file"
            yield Reading(Unit("listed", folder, "", False), self._listing[folder], note, True)

    def _meaning(self, match: Match, path: str, is_code: bool) -> list[Reader]:
        """Those readers of a string that may mean the file. Many a package has a `src` of its own."""
        start = "/".join(match.named.split("/")[: -len(steps_of(match.string))])
        home = next(filter(self._homes.__contains__, folders_above(match.named)), start)
        listed, folder = self._by_string[match.string], min(start, home, key=len)
        if folder:  # "0" is the character after the slash
            listed = listed[
                bisect_left(listed, f"{folder}/", key=_path) : bisect_left(listed, f"{folder}0", key=_path)
            ]
        near = [reader for reader in listed if reader.home == home or is_under(reader.path, start)]
        near += self._from_anywhere.get(match.string, ())
        if is_code:
            return [reader for reader in near if _may_mean_code(reader, match, path, start)]
        return [reader for reader in near if _may_mean_data(reader, match, path)]


def _may_mean_data(reader: Reader, match: Match, path: str) -> bool:
    if match.named == path and match.how == "path":
        return True
    is_word = match.how == "piece" and "." not in match.string
    return ("/" in match.string or reader.lexical.handles_paths) and not (is_word and is_prose(path))


def _may_mean_code(reader: Reader, match: Match, path: str, start: str) -> bool:
    """Source files are seldom read as data, so a string must say more. `start` is where its path starts."""
    string, lexical = match.string, reader.lexical
    if match.named == path and match.how == "path":
        return "/" in string or "\\" in string or reader.opens_code or reader.is_test
    if match.named == path and len(steps_of(string)) == 1 and not string.startswith("./"):
        # A suffix is in every tool that handles source files.
        is_suffix = match.how == "pattern" or string.startswith(".")
        return is_suffix and lexical.lists_folders != "no" and reader.is_test
    if string.startswith(("./", "../")):
        places = (followed(folder, string) or "" for folder in (folder_of(reader.path), reader.home))
        return any(is_under(match.named, folder_of(place.partition("*")[0])) for place in places)
    if match.how == "pattern" or "/*" in string:
        return True
    # A path from any other start needs a string for that start, which names a folder above this one.
    is_near = is_under(reader.path, start) or lexical.starts_processes or lexical.lists_folders != "no"
    return match.how == "path" and reader.opens_code and is_near


def including_files(change: Change, files: Sequence[FileChange]) -> dict[str, list[str]]:
    """By changed file, the data that includes it, as a template or a schema does."""
    data = (file for file in files if file.language.role != "code" and not ecosystem_of(file.path))
    found = includers(change.after, [file.path for file in data if not matters_only_if_named(change, file)])
    return {
        file.path: [path for path in found.get(file.path, ()) if not ecosystem_of(path)] for file in files
    }
