"""Counts the calls between the repository's functions, separately for each test.

A *subject* is anything that a test can use: a function, a module, a file, a library. Each has a number, and a
call is counted under one integer made of the caller's number and the callee's.
"""

from __future__ import annotations

import _thread
import sys

from .locations import STANDARD, TEST_RUNNER, Locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType

    Subject = tuple[str, str, int, str]  # kind, path or name, line, function's name

CALLER_SHIFT = 24
NOBODY = 0
_IS_FUNCTION = 1  # the flag CO_OPTIMIZED, which the code of a module or of a class's body lacks
_IS_RESUMABLE = 0x20 | 0x80 | 0x200  # the flags of generators and coroutines
_LIBRARY_CALLS = 300_000  # after this many, a library counts for every test and is no longer watched
_IMPORT_SYSTEM = ("importlib._bootstrap", "importlib._bootstrap_external", "_frozen_importlib")
_INSPECTING = {
    ("inspect", "_signature_from_callable"),
    ("inspect", "get_annotations"),
    ("annotationlib", "get_annotations"),
    ("typing", "get_type_hints"),
}
_READING_DOCSTRINGS = {("inspect", "getdoc"), ("pydoc", "getdoc"), ("doctest", "find")}
_IMPORTING = {("importlib", "import_module"), ("importlib.util", "find_spec")}
# As `id`, which raises an audit event at every call. Code objects themselves are slow to hash.
address = object.__hash__


class Library:
    def __init__(self, number: int) -> None:
        self.number = number
        self.calls = 0
        self.last_seen_in: object = None


class Tracer:
    def __init__(self, locations: Locations) -> None:
        self.locations = locations
        self.subjects: list[Subject] = [("nobody", "", 0, "")]
        self.calls: dict[int, int] = {}  # of the test or fixture that is under way
        self.at_import: set[tuple[int, int, int]] = set()  # the module's statement, the caller, the callee
        self.first_importer: dict[str, str] = {}  # for each module, the outermost one being imported
        self.inspected: set[int] = set()
        self.busy_libraries: list[int] = []
        self.library_code: list[CodeType] = []
        self.tests_started = False
        self.collecting_in: FrameType | None = None  # the frame that the garbage collector has interrupted
        self.functions: dict[int, int] = {}  # the repository's code, by address
        self.watched: dict[int, Callable[[FrameType], None]] = {}  # other code whose arguments matter
        self.watchers: dict[tuple[str, str], Callable[[FrameType], None]] = {  # by module and function
            **dict.fromkeys(_INSPECTING, self._note_inspection),
            **dict.fromkeys(_READING_DOCSTRINGS, self._note_docstring_reader),
            **dict.fromkeys(_IMPORTING, self._note_import_by_name),
        }
        self.ignored: set[int] = set()
        self._library_of: dict[int, Library] = {}
        self._libraries: dict[str, Library] = {}
        self._modules: set[int] = set()  # addresses of the code of modules
        self._resumable: set[int] = set()  # of generators, where a hook cannot tell a start from a resumption
        self._importing: set[int] = set()  # threads in which one of our modules may be being imported
        self._numbers: dict[Subject, int] = {}
        self._kept: list[CodeType] = []  # so that no address is used again
        self.lock = _thread.RLock()

    def number(self, kind: str, text: str, line: int = 0, name: str = "") -> int:
        subject = (kind, text, line, name)
        with self.lock:
            if subject not in self._numbers:
                self._numbers[subject] = len(self.subjects)
                self.subjects.append(subject)
            return self._numbers[subject]

    def switch(self, calls: dict[int, int]) -> None:
        """From now on, count into this table."""
        self.calls = calls
        self._importing.discard(_thread.get_ident())
        for library in self.busy_libraries:
            calls[library] = 1
        # A worker's loop that outlasts one test serves the next without being called again.
        for thread, innermost in sys._current_frames().items():
            frame: FrameType | None = innermost if thread != _thread.get_ident() else None
            while frame is not None:
                self.note_resumed(frame.f_code)
                frame = frame.f_back

    def note_resumed(self, code: CodeType) -> bool:
        """A generator may have been started by an earlier test. Returns whether it is ours."""
        number = self.functions.get(address(code))
        if number is not None and number not in self.calls:
            self.calls[number] = 1
        return number is not None

    def start_callback(self, switch_off: object) -> Callable[[CodeType, int], object]:
        """What `sys.monitoring` calls as code starts. It does `note_call`, with the two usual cases inline.

        Most of its cost is in taking a frame, and a frame's code, as each raises an audit event.
        """
        functions, modules, importing = self.functions, self._modules, self._importing
        library_of, watched, current_frame = self._library_of, self.watched, sys._getframe

        def started(code: CodeType, _: int) -> object:
            key = address(code)
            if key in functions:
                if not importing and key not in modules:
                    self._count(functions[key], current_frame(1).f_back)
                    return None
            elif key in library_of and key not in watched:
                library = library_of[key]
                if library.last_seen_in is self.calls and library.calls < _LIBRARY_CALLS:
                    library.calls += 1
                    return None
            return None if self.note_call(key, current_frame(1)) else switch_off

        return started

    def note_call(self, key: int, frame: FrameType) -> bool:
        """The code at an address has started. Returns whether its later calls matter too."""
        callee = self.functions.get(key)
        if callee is None:
            return self._note_other(key, frame)
        if key in self._modules:
            self._note_module(callee, frame)
        elif self._importing and self._note_at_import(callee, frame.f_back):
            pass
        elif key in self._resumable and self.collecting_in and frame.f_back is self.collecting_in:
            pass  # the garbage collector closes it, and whichever test started it has been counted
        elif key in self._resumable and frame.f_lineno != frame.f_code.co_firstlineno:
            self.calls[callee] = 1
        else:
            self._count(callee, frame.f_back)
        return True

    def _count(self, callee: int, frame: FrameType | None) -> None:
        calls = self.calls
        direct_caller = None if frame is None else self.functions.get(address(frame.f_code))
        for caller in (direct_caller,) if direct_caller else self.callers_of(frame):
            call = caller << CALLER_SHIFT | callee
            calls[call] = calls.get(call, 0) + 1

    def note_use(self, subject: int, frame: FrameType | None) -> None:
        """The code in a frame uses something other than a function. How often does not matter."""
        if not (self._importing and self._note_at_import(subject, frame)):
            for caller in self.callers_of(frame):
                self.calls[caller << CALLER_SHIFT | subject] = 1

    def callers_of(self, frame: FrameType | None) -> list[int]:
        """Whoever could keep a result: the libraries on the stack, and last the nearest of our functions."""
        callers: list[int] = []
        while frame is not None:
            key = address(frame.f_code)
            if key in self.functions:
                callers.append(self.functions[key])
                return callers
            library = self._library_of.get(key)
            if library is not None and library.number not in callers:
                callers.append(library.number)
            frame = frame.f_back
        return [*callers, NOBODY]

    def library_of(self, frame: FrameType) -> str:
        return self.locations.library_of(frame.f_code.co_filename, str(frame.f_globals.get("__name__")))

    def _note_at_import(self, callee: int, frame: FrameType | None) -> bool:
        """What runs during an import belongs to a statement of that module, and not to the test under way."""
        caller = NOBODY
        while frame is not None:
            key = address(frame.f_code)
            if key in self._modules:
                path = self.subjects[self.functions[key]][1]
                self.at_import.add((self.number("statement", path, frame.f_lineno or 0), caller, callee))
                return True
            caller = caller or self.functions.get(key, NOBODY)
            frame = frame.f_back
        self._importing.discard(_thread.get_ident())
        return False

    def _note_module(self, module: int, frame: FrameType) -> None:
        path = self.subjects[module][1]
        importer, is_import = frame.f_back, False
        while importer is not None and is_import_system(importer):
            is_import = is_import or importer.f_code.co_name == "_find_and_load"
            importer = importer.f_back
        if not is_import and not (importer and self.library_of(importer) == TEST_RUNNER):
            self.note_use(self.number("script", path), importer)  # run by its path, or reloaded
        elif importer is not None and self._is_library(importer):
            self.note_use(self.number("library import", str(frame.f_globals.get("__name__"))), importer)
        self.calls[module] = 1
        self.first_importer.setdefault(path, self._outermost_module(frame))
        self._importing.add(_thread.get_ident())

    def _outermost_module(self, frame: FrameType | None) -> str:
        path = ""
        while frame is not None:
            if (key := address(frame.f_code)) in self._modules:
                path = self.subjects[self.functions[key]][1]
            frame = frame.f_back
        return path

    def _is_library(self, frame: FrameType) -> bool:
        is_ours = self.locations.path_of(frame.f_code.co_filename)
        return not is_ours and self.library_of(frame) not in (STANDARD, TEST_RUNNER)

    def _note_other(self, key: int, frame: FrameType) -> bool:
        if key not in self._library_of and key not in self.watched and key not in self.ignored:
            self._classify(key, frame)
            if key in self.functions:
                return self.note_call(key, frame)
        watcher, library = self.watched.get(key), self._library_of.get(key)
        if watcher is not None:
            watcher(frame)
        if library is None or not self.tests_started or library.calls > _LIBRARY_CALLS:
            return watcher is not None
        library.calls += 1
        if library.calls > _LIBRARY_CALLS:
            self.busy_libraries.append(library.number)
        if library.last_seen_in is not self.calls:
            library.last_seen_in = self.calls
            self.calls[self.callers_of(frame)[-1] << CALLER_SHIFT | library.number] = 1
        return True

    def _classify(self, key: int, frame: FrameType) -> None:
        code, module = frame.f_code, str(frame.f_globals.get("__name__"))
        self._kept.append(code)
        path = self.locations.path_of(code.co_filename)
        if not path:
            self._classify_foreign(key, frame, module)
        elif code.co_flags & _IS_FUNCTION:
            self.functions[key] = self.number("function", path, code.co_firstlineno, code.co_name)
            if code.co_flags & _IS_RESUMABLE and not hasattr(sys, "monitoring"):
                self._resumable.add(key)
        elif code.co_name != "<module>":
            self.ignored.add(key)  # the body of a class is part of the code around it
        elif module == "__main__" or not path.endswith(".py"):
            self.functions[key] = self.number("script", path)
        else:
            self.functions[key] = self.number("module", path)
            self._modules.add(key)

    def _classify_foreign(self, key: int, frame: FrameType, module: str) -> None:
        code, name = frame.f_code, self.library_of(frame)
        self.library_code.append(code)
        if (module, code.co_name) in self.watchers:
            self.watched[key] = self.watchers[module, code.co_name]
        if name in (STANDARD, TEST_RUNNER):
            self.ignored.add(key)
            return
        if name not in self._libraries:
            self._libraries[name] = Library(self.number("library", name))
            # One that none of our modules asked for is a plugin, or is named in settings.
            if not self.tests_started and not self._outermost_module(frame) and "." not in name:
                self.calls[self._libraries[name].number] = 1
        self._library_of[key] = self._libraries[name]

    def _note_import_by_name(self, frame: FrameType) -> None:
        name, package, caller = frame.f_locals.get("name"), frame.f_locals.get("package"), frame.f_back
        if type(name) is not str or caller is None:
            return
        if name.startswith(".") and type(package) is str:
            levels = len(name) - len(name.lstrip("."))
            name = f"{package.rsplit('.', levels - 1)[0]}.{name[levels:]}".rstrip(".")
        if self.locations.path_of(caller.f_code.co_filename):
            self.note_use(self.number("computed import", name), caller)
        elif self._is_library(caller):
            self.note_use(self.number("library import", name), caller)

    def _note_docstring_reader(self, frame: FrameType) -> None:
        self.note_use(self.number("trait", "reads docstrings"), frame)

    def _note_inspection(self, frame: FrameType) -> None:
        """A library that reads a function's signature, as FastAPI does, depends on it without calling it."""
        target = frame.f_locals.get(frame.f_code.co_varnames[0])
        # By exact types, as an attribute of anything else might run the project's code.
        if type(target) is type(self.number):
            target = target.__func__  # type: ignore[attr-defined]
        elif type(target) is not type(is_import_system) and frame.f_code.co_name == "get_type_hints":
            self.note_use(self.number("trait", "reads annotations"), frame)
        seen = set()
        while type(target) is type(is_import_system) and address(target) not in seen:
            seen.add(address(target))
            code = target.__code__
            if path := self.locations.path_of(code.co_filename):
                self.inspected.add(self.number("function", path, code.co_firstlineno, code.co_name))
            target = target.__dict__.get("__wrapped__")


def is_import_system(frame: FrameType) -> bool:
    name = frame.f_globals.get("__name__")
    return name == "importlib" or str(name).startswith(_IMPORT_SYSTEM)
