"""What depends on each node: the rules that lead from a change to what the tests were seen to use.

A test runs alike in both versions up to its first use of something that changed, and that use is in code
which it ran. So names are followed only through what is made during an import. At a function the search
ends, and the recording says who ran it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from gitrag.graph.resolve.python.modules import stem_of
from gitrag.graph.select.python import third_party
from gitrag.graph.select.python.effects import PROCESS
from gitrag.graph.select.python.fixtures import HOOK
from gitrag.graph.select.python.nodes import Library, Module, Node, Symbol
from gitrag.graph.select.reachability import Hop
from gitrag.graph.select.recorded import docstrings
from gitrag.graph.select.recorded.code import Code, is_decorated
from gitrag.graph.select.recorded.nodes import (
    Annotations,
    Attribute,
    Behaviour,
    Creation,
    Docstring,
    Effect,
    Handed,
    Import,
    Member,
    Named,
    Signature,
    Tests,
    Used,
    Value,
    WholeModule,
    scope_of,
    split_id,
)
from gitrag.graph.select.recorded.recording import Subject
from gitrag.graph.select.recorded.references import User
from gitrag.index.languages.python.elements import READS_ANY_ATTRIBUTE
from gitrag.index.languages.python.usage.facts import MAIN, Definition
from gitrag.index.paths import folder_of, folders_above, is_test_code, joined, name_of, starting_with

Hops = Iterator[Hop[Node]]
# Python calls these only when a look-up fails, so one that stores its result is not called again.
_CALLED_ONCE = ("__getattr__", "__missing__", "__get__")
# Like asyncio, these keep no task's result for another test, though what they run varies from run to run.
_EVENT_LOOPS = (Subject("library", "anyio"), Subject("library", "trio"))
_PLAIN_BASES = ("builtins.", "abc.", "typing.Generic", "typing.Protocol", "collections.abc.")
_DATA_BASES = (*_PLAIN_BASES, "typing.", "enum.", "collections.")  # these read fields, and call no method


class Graph:
    def __init__(self, code: Code) -> None:
        self.code, self.recording = code, code.recording
        self.dependents = cache(lambda node: list(self._dependents(node)))

    def _dependents(self, node: Node) -> Hops:
        match node:
            case Used(subject):
                yield from self._of_subject(subject)
            case Behaviour():
                yield from self._of_behaviour(node)
            case Signature():
                yield from self._of_signature(node)
            case Annotations():
                yield from self._of_annotations(node)
            case Creation():
                yield from self._of_creation(node)
            case Value():
                yield from self._of_value(node)
            case Effect(path):
                for definition in self.code.definitions(node):
                    yield from self._left_behind(path, definition)
            case Member():
                yield from self._of_member(node)
            case Docstring():
                yield from docstrings.shown_to_libraries(self.code, node, self.namers(node))
            case Handed():
                yield from self._of_handed(node)
            case Attribute(name):
                yield from self._users(node, f"uses {name}")
                yield from self._texts(self.code.texts_with(name), name)
            case WholeModule():
                yield from self._users(node, "uses the module as a whole")
            case Import(path):
                yield from self._of_import(path)

    def used(self, subjects: Iterable[Subject], note: str = "") -> Hops:
        return (Hop(Used(subject), note) for subject in subjects if self.recording.has(subject))

    def _of_subject(self, subject: Subject) -> Hops:
        """Work that is done once counts for everyone who gets its result."""
        for identifier in self.recording.at_import.get(subject, ()):
            yield Hop(Creation(*split_id(identifier)), "uses it during the import")
        keepers = self.recording.kept_by.get(subject)
        if keepers is not None:
            yield from (Hop(Used(one), "reuses its result") for one in keepers if one not in _EVENT_LOOPS)
        if keepers is not None and subject.kind == "code":
            yield from self._cache_around(Handed(*split_id(subject.name)))

    def _cache_around(self, function: Handed) -> Hops:
        """A test that finds a result in `lru_cache` runs nothing, so its callers must be found by name."""
        element = self.code.element(function)
        if element is None or element.kind not in ("function", "variable"):
            return
        owner, _, name = function.name.rpartition(".")
        if name in _CALLED_ONCE and owner:
            yield Hop(Handed(function.path, owner), "keeps its result")
        elif name in _CALLED_ONCE:
            yield from self._handed_to(self.code.references.users_of_undefined(function.path), "may get it")
        elif element.kind == "variable" or (
            element.is_decorated and any(map(is_decorated, self.code.definitions(function)))
        ):
            yield Hop(function, "may be cached")
        elif not owner:
            users = self.namers(function)
            yield from self._handed_to((user for user in users if _passes(user, name)), "may cache it")

    def _of_behaviour(self, function: Behaviour) -> Hops:
        inner = starting_with(f"{function.id}.", self.code.subjects("code"))
        yield from self.used(Subject("code", name) for name in (function.id, function.path, *inner))
        if function.name == MAIN:
            yield from self.used([Subject("script", function.path)])

    def _of_signature(self, function: Signature) -> Hops:
        path, name = function.path, function.name
        yield from (Hop(Behaviour(path, name)), Hop(Import(path)))
        if function.id in self.code.inspected or self.is_examined_at_import(function):
            yield Hop(Creation(path, name), "has its signature read")
        # A call that Python refused never started the function. Only a test that expects this has passed.
        owner, _, own_name = name.rpartition(".")
        called = Handed(path, owner if own_name == "__init__" else name)
        for user in self.namers(called) if own_name == "__init__" or not own_name.startswith("__") else ():
            element = (
                self.code.element(Named(user.path, user.definition.name)) if is_test_code(user.path) else None
            )
            if element and element.expects_an_error:
                yield Hop(Behaviour(user.path, user.definition.name), "may expect a call of it to fail")

    def _of_annotations(self, place: Annotations) -> Hops:
        """For code that reads them while a test runs, see `Impact`."""
        definitions, owner = self.code.definitions(place), Named(place.path, place.name.partition(".")[0])
        if any(one.kind == "function" for one in definitions):
            is_read = place.id in self.code.inspected or self.is_examined_at_import(place)
            if is_read or any(map(is_decorated, definitions)):
                yield Hop(Signature(place.path, place.name))
        elif "." in place.name and (self._has_fields(owner) or self.is_examined_at_import(owner)):
            yield Hop(Creation(place.path, place.name), "may be a field")

    def _has_fields(self, owner: Named) -> bool:
        """Whether a decorator, a metaclass or a library's base may go through a class's attributes."""
        ancestry = self.code.names.ancestry(owner.path, owner.name)
        is_custom = ancestry.computed or any(one.metaclass or one.decorators for _, one in ancestry.classes)
        return bool(is_custom) or not all(base.startswith(_PLAIN_BASES) for base in ancestry.external)

    def is_examined_at_import(self, place: Named) -> bool:
        """Whether a decorator or a metaclass of the project's went through its attributes."""
        return place.id in self.recording.at_import.get(Subject("trait", READS_ANY_ATTRIBUTE), ())

    def _of_creation(self, place: Creation) -> Hops:
        path, name = place.path, place.name
        yield from (Hop(Behaviour(path, name)), Hop(Import(path)))
        yield from self.used([Subject("script", path)])
        if not name:  # a file that could not be parsed
            yield Hop(Tests(""), doubt=f"{path} cannot be parsed, and its import may do anything")
            return
        yield Hop(Member(path, name) if "." in name else Value(path, name))
        file = self.code.files[path]
        for definition in (*self.code.definitions(place), *file.members.get(name, ())):
            yield from self._as_part_of_tests(path, definition)
            yield from (Hop(Value(path, item.bound)) for item in definition.at_import.imports)
            if path in self.recording.modules:
                yield from self._left_behind(path, definition)

    def _as_part_of_tests(self, path: str, definition: Definition) -> Hops:
        """What the test runner finds by itself: tests, fixtures, and statements that may make either."""
        owner, _, name = definition.name.rpartition(".")
        has_tests = bool(self.recording.tests_in(path))
        if self.recording.tests_in(scope_of(path, definition.name)):
            yield Hop(Tests(scope_of(path, definition.name)))
        elif has_tests and definition.kind == "statement" and definition.name != MAIN and _acts(definition):
            yield Hop(Tests(scope_of(path, owner)), "stands among its tests")
        for options in (one.options for one in definition.decorators if one.path.endswith("fixture")):
            name = options.get("name", name)
            is_automatic = options.get("autouse", "False") != "False" or third_party.PLUGIN_FIXTURE.fullmatch(
                name
            )
            if is_automatic or name in self.code.library_words:
                yield Hop(Tests(self._served_by(path)), "may be set up for them")
            yield from self._requesting(name, self._served_by(path))

    def _served_by(self, path: str) -> str:
        """The tests that a file's fixtures and hooks apply to."""
        if name_of(path) in ("conftest.py", "__init__.py") and self.recording.tests_in(folder_of(path)):
            return folder_of(path)
        is_imported = any(other != path for other in self.code.files.holding(name_of(stem_of(path))))
        return path if path in self.recording.test_files and not is_imported else ""

    def _requesting(self, fixture: str, scope: str) -> Hops:
        files = self.code.files
        paths = [path for path in files.holding(fixture) if path in self.code.paths]
        # A fixture from further up may ask for this one too.
        paths = [path for path in paths if path.startswith(scope) or not self.recording.tests_in(path)]
        files.parse(paths)
        for path in filter(is_test_code, paths):
            for definition in files[path].definitions:
                if fixture in definition.parameters or (
                    definition.at_call and fixture in definition.at_call.strings
                ):
                    yield Hop(Behaviour(path, definition.name), f"asks for {fixture}")
                elif fixture in definition.at_import.strings:
                    yield Hop(Creation(path, definition.name), f"asks for {fixture}")

    def _left_behind(self, path: str, definition: Definition) -> Hops:
        """Where import-time code may store something: in a registry, a library, or the process."""
        top = definition.name.partition(".")[0]
        is_test = top.startswith("test") or self.recording.tests_in(scope_of(path, top))
        if is_test and is_test_code(path) and definition.kind != "variable":
            return
        places, where = self.code.stored_in(path, definition), f"{path}:{definition.line}"
        if (
            not places
            and definition.kind == "statement"
            and self.code.ran_during(Named(path, definition.name))
        ):
            yield Hop(Tests(""), doubt=f"{where} calls code whose effect is not understood")
        for place in places:
            if isinstance(place, Symbol) and place != Symbol(path, top):
                yield Hop(Value(place.path, place.name), "has it stored in it")
            elif place == PROCESS or isinstance(place, Module):
                yield Hop(Tests(""), doubt=f"{where} may change the state of the whole process")
            elif isinstance(place, Library):
                yield from self.used([Subject("library", place.name)], "may have it registered")
        if definition.kind == "class" and definition.bases:
            yield Hop(Attribute("__subclasses__"), "is a subclass")

    def _of_value(self, value: Value) -> Hops:
        path, name = value.path, value.name
        stem, table = stem_of(path), self.code.names.table
        yield from self._users(value, f"uses {name}")
        yield from (Hop(other, "imports it") for other in self.code.references.importers(value))
        yield from self._texts(filter(self.code.text_tests.__contains__, self.code.texts_with(name)), name)
        yield from self.used(Subject("code", skipped) for skipped in self.code.files.skipped)
        yield from (Hop(WholeModule(package)) for package in (stem, *filter(None, folders_above(stem))))
        if any(one.kind == "class" for one in self.code.definitions(value)):
            yield Hop(Behaviour(path, name))
        if self.recording.tests_in(scope_of(path, name)):
            yield Hop(Tests(scope_of(path, name)))
        elif HOOK.fullmatch(name) and (is_test_code(path) or name.startswith("pytest_")):
            is_global = name.startswith("pytest_") and not self.recording.tests_in(path)
            yield Hop(Tests("" if is_global else self._served_by(path)), "is read by the test runner")
        for dotted in table.names_of(stem):
            yield from self.used([Subject("computed import", dotted)])
            if self.recording.has(Subject("library import", dotted)):
                yield from self._read_by_a_library(value, dotted)
        for package in (joined(folder, "__init__.py") for folder in folders_above(path)):
            if package in self.code.files.scans and "__getattr__" in self.code.files.scans[package].functions:
                yield Hop(Value(package, name), "may fetch it on demand")

    def _of_member(self, member: Member) -> Hops:
        """A member that is used by its name alone leads nowhere from here. See `Impact`."""
        owner = Value(member.path, member.name.partition(".")[0])
        if is_test_method(member):
            is_new = member.path not in self.code.old or member.name not in self.code.old[member.path].by_name
            heirs = (user for user in self.namers(owner) if user.definition.kind == "class") if is_new else ()
            yield from (Hop(Creation(heir.path, heir.definition.name), "inherits it") for heir in heirs)
        elif self.is_used_unnamed(member):
            yield Hop(owner, f"has {member.name.partition('.')[2]}")

    def is_used_unnamed(self, member: Member) -> bool:
        """Whether Python or a library may use a member although the project's code never spells it."""
        path, owner, name = member.path, member.name.partition(".")[0], member.name.rpartition(".")[2]
        definitions = self.code.definitions(member)
        if name.startswith(("__", "<")) or self.is_examined_at_import(Named(path, owner)):
            return True
        if self.recording.tests_in(scope_of(path, owner)) and any(
            one.kind != "function" for one in definitions
        ):
            return True  # a hook may read it, to make the tests' parameters
        # A field, a nested `Meta` or a decorated method is found by whatever makes the class.
        is_plain_method = all(one.kind == "function" and not is_decorated(one) for one in definitions)
        if not is_plain_method and self._has_fields(Named(path, owner)):
            return True
        bases = self.code.names.ancestry(path, owner).external
        has_dispatching_base = not all(base.startswith(_DATA_BASES) for base in bases)
        is_composed = has_dispatching_base and name.startswith(self.code.library_prefixes)
        return name in self.code.library_words or is_composed

    def _read_by_a_library(self, value: Value, module: str) -> Hops:
        """As Django reads `settings.py`: for itself, and to hand the values on as attributes."""
        name, definitions = value.name, self.code.definitions(value)
        reads = {
            read.partition(".")[0] for one in self.code.files[value.path].definitions for read in one.reads
        }
        if (
            not definitions and name in reads and not name.isupper()
        ):  # it is imported for the module's own use
            return
        yield Hop(Attribute(name))
        is_named_elsewhere = len(self.code.files.holding(name)) > 1 or self.code.texts_with(name)
        is_unexplained = name.isupper() and not is_named_elsewhere and name not in reads
        if name in self.code.library_words or is_unexplained:
            yield Hop(Used(Subject("library import", module)), f"may read {name}")

    def _users(self, node: Node, note: str) -> Hops:
        for path, definition, at_import in self.code.references.users(node):
            name = definition.name
            if at_import and definition.kind == "function" and not is_decorated(definition):  # as a default
                yield from (Hop(Behaviour(path, name), note), Hop(Import(path), note))
            elif at_import or self._is_in_inspected_signature(node, Named(path, name)):
                yield Hop(Creation(path, name), note)
            else:
                yield Hop(Behaviour(path, name), note)

    def _is_in_inspected_signature(self, node: Node, function: Named) -> bool:
        """FastAPI checks a request against an annotation, and may refuse it without calling the function."""
        if not isinstance(node, Value) or function.id not in self.code.inspected:
            return False
        element = self.code.element(function)
        return element is not None and node.name in element.signature_words

    def _texts(self, paths: Iterable[str], word: str) -> Hops:
        for path in paths:
            yield from self.used(self.code.subjects_for_file(path), f"holds the word {word}")

    def namers(self, place: Named, with_new: bool = False) -> list[User]:
        """Whoever spells a function, a class or a variable, under any name that imports give it."""
        references = self.code.references
        if "." in place.name:
            return references.users(Attribute(place.name.rpartition(".")[2]), with_new)
        values = [Value(place.path, place.name)]
        for value in values:
            values += [other for other in references.importers(value) if other not in values]
        return [user for value in values for user in references.users(value, with_new)]

    def _of_handed(self, place: Handed) -> Hops:
        name = place.name.rpartition(".")[2]
        yield Hop(Behaviour(place.path, place.name))
        yield from self._handed_to(self.namers(place), f"uses {name}")
        yield from self._texts(self.code.texts_with(name) if "." in place.name else (), name)

    def _handed_to(self, users: Iterable[User], note: str) -> Hops:
        for path, definition, at_import in users:
            yield Hop(Handed(path, definition.name) if at_import else Behaviour(path, definition.name), note)
            if at_import and self.recording.tests_in(scope_of(path, definition.name.partition(".")[0])):
                owner = (
                    definition.name if definition.kind != "variable" else definition.name.rpartition(".")[0]
                )
                yield Hop(Tests(scope_of(path, owner)), note)

    def _of_import(self, path: str) -> Hops:
        """A module that only running tests import. For one imported at the start, see `Impact`."""
        if path in self.recording.modules and path not in self.recording.imported_at_start:
            yield from self.used([Subject("module", path)])
            for imported in dict.fromkeys((path, self.recording.modules[path])):
                users = (user for user in self.code.references.users(Import(imported)) if not user.at_import)
                yield from (Hop(Behaviour(user.path, user.definition.name), "imports it") for user in users)

    def importers_of(self, module: str) -> Hops:
        """The code that imports a module inside a function or a `try`, and so can do without it."""
        for path, definition, at_import in self.code.references.users(Import(module)):
            yield Hop(Creation(path, definition.name) if at_import else Behaviour(path, definition.name))

    def readers_of(self, string: Node) -> Hops:
        return self._handed_to(self.code.references.users(string), "names it")


def is_test_method(member: Member) -> bool:
    return member.name.rpartition(".")[2].startswith("test") and is_test_code(member.path)


def _passes(user: User, name: str) -> bool:
    calls = (call for uses in user.definition.uses for call in uses.calls)
    return any(re.search(rf"\b{name}$", given) for call in calls for given in call.passed)


def _acts(statement: Definition) -> bool:
    return bool(statement.at_import.calls or statement.at_import.writes)
