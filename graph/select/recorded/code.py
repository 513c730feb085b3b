"""The project's code as a recording saw it and as it is now, and what the recording says about it."""

import re
from collections.abc import Iterable
from functools import cache, cached_property

import msgspec

from gitrag.graph.select.change import Change
from gitrag.graph.select.python.effects import Effects
from gitrag.graph.select.python.names import Names
from gitrag.graph.select.python.nodes import Node
from gitrag.graph.select.python.sources import PythonFiles
from gitrag.graph.select.recorded.nodes import Named, split_id
from gitrag.graph.select.recorded.recording import Recording, Subject
from gitrag.graph.select.recorded.references import References
from gitrag.index.languages.python.elements import Element, Elements, extract_elements
from gitrag.index.languages.python.usage.facts import Definition
from gitrag.index.languages.python.usage.scan import words_of
from gitrag.index.paths import name_of
from gitrag.index.snapshots.layers import FACTS, Layer, load
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.text import decoded

ELEMENTS = Layer("python elements", FACTS.version, Elements, extract_elements, unmasked=True)
# Decorators that neither keep a result nor show the function to other code.
_PLAIN_DECORATOR = re.compile(
    r"(?:\w+\.)*(?:property|staticmethod|classmethod|[sg]etter|deleter|abstractmethod|overload|override|final"
    r"|(?:async)?contextmanager|wraps)"
)


def elements_of(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Elements]:
    sources, skipped = snapshot.screen([path for path in paths if path in snapshot.files])
    found = load(snapshot, ELEMENTS, [source for source in sources if source.language.name == "python"])
    return found | {path: Elements({}, reason) for path, reason in skipped.items()}


def is_decorated(definition: Definition) -> bool:
    return not all(_PLAIN_DECORATOR.fullmatch(decorator.path) for decorator in definition.decorators)


class Code:
    """All is worked out on demand: an edit inside a function needs no file but its own."""

    def __init__(self, recording: Recording, change: Change) -> None:
        """`change` leads from the recorded tree to the one in question."""
        self.recording, self.change = recording, change
        self.library_words = frozenset(recording.library_words)
        self.inspected = frozenset(recording.inspected)
        self.scripts = self.subjects("script")
        self.paths = {*recording.modules, *self.scripts}  # the files that ran
        changed = [file.path for file in change.files if file.language.name == "python"]
        self.comparable = [path for path in changed if self._has_recorded_version(path)]
        self.old = elements_of(change.before, [path for path in self.comparable if path in self.paths])
        self._new = elements_of(change.after, changed)
        self.texts_with, self._stored_by = cache(self._texts_with), cache(self._stored_by_a_call)

    def _has_recorded_version(self, path: str) -> bool:
        entry = self.recording.files.get(path)
        return entry is None or self.change.after.repository.has_blob(entry.blob)

    def subjects(self, kind: str) -> list[str]:
        return self._by_kind.get(kind, [])

    @cached_property
    def _by_kind(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for kind, name in self.recording.used_by.keys() | self.recording.at_import.keys():
            names.setdefault(kind, []).append(name)
        return {kind: sorted(of_kind) for kind, of_kind in names.items()}

    def new(self, path: str) -> Elements:
        if path not in self._new:
            self._new[path] = elements_of(self.change.after, [path]).get(path, Elements({}))
        return self._new[path]

    def element(self, place: Named) -> Element | None:
        """Its newer version, if there are two."""
        old = self.old.get(place.path, Elements({}))
        return self.new(place.path).by_name.get(place.name) or old.by_name.get(place.name)

    @cached_property
    def library_prefixes(self) -> tuple[str, ...]:
        """What libraries may build a method's name from: `clean_` for Django's `"clean_%s" % field`."""
        found = (re.fullmatch(r"(_?[a-z]\w+_)(?:%s|\{\w*\})?", word) for word in self.library_words)
        return tuple(match[1] for match in found if match)

    @cached_property
    def files(self) -> PythonFiles:
        return PythonFiles(self.change.after, self.change.before, self.comparable)

    @cached_property
    def names(self) -> Names:
        return Names(self.files)

    @cached_property
    def references(self) -> References:
        before = self.change.before
        sources = before.screen([path for path in self.comparable if path in before.files]).sources
        old_words = {source.path: set(words_of(decoded(before.read(source)))) for source in sources}
        old_words |= {path: set() for path in self.comparable if path not in before.files}
        paths = {*self.paths, *self.comparable}.intersection(self.files.paths)
        return References(self.names, paths, old_words)

    @cached_property
    def effects(self) -> Effects:
        return Effects(self.names)

    def definitions(self, place: Named) -> list[Definition]:
        return self.files[place.path].named.get(place.name, [])

    def ran_during(self, statement: Named) -> list[Named]:
        """The functions that ran beneath a statement when its module was imported."""
        return self._ran_at_import.get(statement.id, [])

    @cached_property
    def _ran_at_import(self) -> dict[str, list[Named]]:
        found: dict[str, list[Named]] = {}
        for (kind, name), statements in self.recording.at_import.items():
            for statement in statements if kind == "code" else ():
                found.setdefault(statement, []).append(Named(*split_id(name)))
        return found

    def stored_in(self, path: str, definition: Definition) -> list[Node]:
        """Where import-time code may store something: by the functions that it names, or that it ran."""
        places = self.effects.stored_in(path, definition)
        for function in self.ran_during(Named(path, definition.name)):
            places += self._stored_by(function)
        return list(dict.fromkeys(places))

    def _stored_by_a_call(self, function: Named) -> list[Node]:
        places: list[Node] = []
        for one in self.definitions(function) if function.path in self.paths else ():
            if one.at_call:
                as_if_at_import = msgspec.structs.replace(one, at_import=one.at_call)
                places += self.effects.stored_in(function.path, as_if_at_import)
        return places

    def subjects_for_file(self, path: str) -> list[Subject]:
        """The ways in which the recording shows a file being read: by its path, or by the end of that."""
        steps = path.split("/")
        names = (Subject("file name", "/".join(steps[start:])) for start in range(len(steps)))
        return list(filter(self.recording.has, (Subject("file", path), *names)))

    @cached_property
    def files_read(self) -> list[str]:
        names = set(map(name_of, (*self.subjects("file"), *self.subjects("file name"))))
        return [
            path for path in self.recording.files if name_of(path) in names and self.subjects_for_file(path)
        ]

    @cached_property
    def text_tests(self) -> set[str]:
        """The files with doctests and the like."""
        return {test.path for test in self.recording.tests if test.is_text}

    def _texts_with(self, word: str) -> list[str]:
        """The templates, data files and doctests that hold a word, among those that a test read."""
        return [path for path, words in self._words_of_texts.items() if word in words]

    @cached_property
    def _words_of_texts(self) -> dict[str, set[str]]:
        snapshot = self.change.after
        paths = (path for path in self.files_read if path in self.text_tests or not path.endswith(".py"))
        sources = snapshot.screen([path for path in paths if path in snapshot.files]).sources
        return {source.path: set(words_of(decoded(snapshot.read(source)))) for source in sources}
