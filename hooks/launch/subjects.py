"""From what a process saw (a file and a line) to what a recording keeps (a symbol's id)."""

import os
import re
from functools import cache
from pathlib import Path

from gitrag.graph.select.recorded.code import elements_of
from gitrag.graph.select.recorded.recording import Kind, Subject
from gitrag.hooks.launch.reports import Report
from gitrag.index.languages.python.elements import Elements
from gitrag.index.paths import name_of, portable
from gitrag.index.snapshots.snapshot import Snapshot

# Numbers that stand for no subject: no caller, a gap, and a program that was not recorded.
NOBODY, UNSEEN, PROGRAM = 0, 1, 2
_IMPOSSIBLE_IN_A_PATH = re.compile("[\\x00\\ud800-\\udc7f\\udd00-\\udfff]")  # a test may still try it
_PLAIN_PATH = re.compile(r"[\w./-]+\.(?P<suffix>\w+)")
_PATHS: tuple[Kind, ...] = ("module", "script", "file", "folder", "existence")
_NAMES: tuple[Kind, ...] = ("file name", "library", "computed import", "library import", "trait")


class Subjects:
    """Gives each subject one number for all processes and passes."""

    def __init__(self, snapshot: Snapshot, root: Path) -> None:
        self.snapshot, self._root = snapshot, os.path.realpath(root)
        self.by_number: list[Subject | None] = [None, None, None]
        self._numbers: dict[Subject, int] = {}
        self.elements: dict[str, Elements] = {}
        self._by_lower_case = {path.lower(): path for path in snapshot.files}
        self._file_names = set(map(name_of, snapshot.files))
        self._suffixes = {name.rpartition(".")[2] for name in self._file_names}
        self.path, self._names_by_line = cache(self._path), cache(self._find_names)

    def number(self, subject: Subject) -> int:
        if subject not in self._numbers:
            self._numbers[subject] = len(self.by_number)
            self.by_number.append(subject)
        return self._numbers[subject]

    def _path(self, reported: str) -> str:
        """As git spells it: behind any symbolic link, and in its own letter case."""
        real = os.path.realpath(os.path.join(self._root, reported))
        is_inside = real.startswith(self._root + os.sep)
        path = portable(real[len(self._root) + 1 :].replace(os.sep, "/") if is_inside else reported)
        if path in self.snapshot.files or not os.path.exists(real):
            return path
        return self._by_lower_case.get(path.lower(), path)

    def numbers_for(self, report: Report, recorded_programs: set[int]) -> list[int]:
        """The number here for each of a report's own."""
        paths = {
            self.path(text)
            for kind, text, _, _ in report.subjects
            if kind in ("function", "module", "script")
        }
        self.elements |= elements_of(self.snapshot, sorted(paths - self.elements.keys()))
        return [
            NOBODY if position in recorded_programs else self._number_for(kind, text, line)
            for position, (kind, text, line, _) in enumerate(report.subjects)
        ]

    def _number_for(self, kind: str, text: str, line: int) -> int:
        if kind in ("function", "statement"):
            return self.number(self._code_at(self.path(text), line, outermost=kind == "statement"))
        if kind != "process" and _IMPOSSIBLE_IN_A_PATH.search(text):
            return NOBODY
        if kind == "script" and self.path(text) not in self.elements:
            kind = "file"  # a template that was compiled under its own name
        if kind == "file name" and not self._may_name_a_file(portable(text)):
            return NOBODY
        for known in (*_PATHS, *_NAMES):
            if kind == known:
                return self.number(Subject(known, self.path(text) if known in _PATHS else portable(text)))
        return {"unseen": UNSEEN, "process": PROGRAM}.get(kind, NOBODY)

    def _may_name_a_file(self, text: str) -> bool:
        """A function that was once given a file's name may later get a password. That must not be kept."""
        path = _PLAIN_PATH.fullmatch(text)
        return name_of(text) in self._file_names or (path is not None and path["suffix"] in self._suffixes)

    def _code_at(self, path: str, line: int, outermost: bool) -> Subject:
        if path in self.snapshot.files and path not in self.elements:
            return Subject("file", path)
        name = self._names_by_line(path, outermost).get(line)
        return Subject("code", f"{path}::{name}" if name else path)

    def _find_names(self, path: str, outermost: bool) -> dict[int, str]:
        return self.elements[path].names_by_line(outermost) if path in self.elements else {}

    def traits_of(self, subject: Subject) -> list[str]:
        path, _, name = subject.name.rpartition("::")
        if subject.kind == "script" and subject.name in self.elements:
            return [
                trait for element in self.elements[subject.name].by_name.values() for trait in element.traits
            ]
        element = (
            self.elements[path].by_name.get(name)
            if subject.kind == "code" and path in self.elements
            else None
        )
        return element.traits if element else []
