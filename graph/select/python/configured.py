"""Code that is reached through a manifest, a config file, a notebook or Django's settings."""

import re
from collections.abc import Iterator
from functools import cached_property

from gitrag.graph.select.files import is_prose
from gitrag.graph.select.manifests.kinds import ecosystem_of
from gitrag.graph.select.python.names import Names
from gitrag.graph.select.python.nodes import (
    UNKNOWN_LIBRARY,
    AnyModule,
    CodeThat,
    DataFile,
    Edge,
    Library,
    Namespace,
    Node,
    Package,
    String,
    Test,
    TestsUnder,
)
from gitrag.graph.select.python.references import References
from gitrag.graph.select.python.units import Tests
from gitrag.graph.select.reachability import Hop
from gitrag.graph.select.strings import Match, Strings, steps_of
from gitrag.index.languages.mentions import IMPORT
from gitrag.index.languages.python.usage.scan import words_of
from gitrag.index.paths import folder_of, folders_above, is_test_code, is_under, joined, name_of, relative_to
from gitrag.index.snapshots.layers import MENTIONS, load

_CONFIGS = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".json", ".zcml")
_SCRIPTS = (".ipynb", ".sh", ".bash", ".feature", ".robot")
_PICKLES = (".pickle", ".pkl", ".joblib", ".dill")  # loading one imports the classes of its objects
_YAML_TAG = re.compile(r"python/[\w/]+:")
_TEXTS = (".md", ".rst", ".txt")
_DJANGO_SETTINGS = ("INSTALLED_APPS", "ROOT_URLCONF", "MIDDLEWARE", "DATABASES")


class Configured:
    def __init__(self, names: Names, tests: Tests) -> None:
        self.names, self.files, self.tests = names, names.files, tests
        self.snapshot, self.table = names.files.snapshot, names.table

    def edges(self) -> Iterator[Edge]:
        yield from self._entry_points()
        yield from self._django()
        yield from self._files_that_name_code()
        for path in self.tests.texts:
            yield Test(path), DataFile(path)
            conftests = (joined(folder, "conftest.py") for folder in folders_above(path))
            yield from ((Test(path), Namespace(other)) for other in conftests if other in self.files.scans)
        for path in self.tests.collectors:
            yield from ((Test(path), node) for node in (self._any_module(path), Namespace(path)))

    def _any_module(self, path: str) -> AnyModule:
        return AnyModule(self.files.projects.of(path).directory, with_examples=True)

    def _entry_points(self) -> Iterator[Edge]:
        """Any process may start a command, and the library that has a plugin's group may load it."""
        for directory, layout in self.files.projects.layouts.items():
            references = References(self.names, self.tests, joined(directory, "pyproject.toml"))
            for point in (point for point in layout.entry_points if point.group != "pytest11"):
                users: list[Node] = [String(point.name), String(f"{point.name} ")]
                if point.group == "scripts":
                    users.append(CodeThat("starts a process"))
                else:
                    users += [CodeThat("reads package metadata"), UNKNOWN_LIBRARY]
                    users += map(Library, words_of(point.group.replace("_", " "))[:1])
                yield from ((user, node) for user in users for node in references.module_named(point.target))

    def _django(self) -> Iterator[Edge]:
        """Django imports the settings for every test, and loads from the packages that they name."""
        for path in self._django_settings():
            every_test = TestsUnder(self.files.projects.of(path).directory)
            yield every_test, Namespace(path)
            for text in (text for one in self.files[path].definitions for text in one.strings):
                for stem, _ in self.names.named_in_text(text.partition(".*")[0]):
                    # `shop.apps.ShopConfig` installs all of `shop`.
                    is_inner = "." in text and stem in self.table.files and stem not in self.table.packages
                    yield every_test, Package((folder_of(stem) or stem) if is_inner else stem)

    def _django_settings(self) -> list[str]:
        """The modules that a launcher or pytest's options name as settings, and those that look like some."""
        files = self.files
        dotted = [project.django_settings for project in files.projects.by_directory.values()]
        for path in files.holding("DJANGO_SETTINGS_MODULE"):
            if name_of(path) in ("manage.py", "conftest.py", "runtests.py") and path in files.scans:
                dotted += [text for text in files.scans[path].strings if "settings" in text]
        stems = (stem for name in dotted for stem in self.table.named(name))
        found = [path for stem in stems for path in self.table.files.get(stem, ())]
        candidates = [path for path in files.holding_any(_DJANGO_SETTINGS) if path not in self.tests.modules]
        files.parse([*found, *candidates])
        for path in candidates:
            calls = (call for one in files[path].definitions for call in one.calls)
            configures = any(call.callee.endswith("settings.configure") for call in calls)
            if configures or any(name in files[path].named for name in _DJANGO_SETTINGS):
                found.append(path)
        return [path for path in dict.fromkeys(found) if not files.is_beside_the_product(path)]

    def _files_that_name_code(self) -> Iterator[Edge]:
        """Whoever reads such a file may run the code that it imports or names."""
        paths = [path for path in self.snapshot.files if _may_name_code(path)]
        sources, skipped = self.snapshot.screen(list(dict.fromkeys([*paths, *self.tests.texts])))
        files_with: dict[str, list[str]] = {}
        for path, texts in load(self.snapshot, MENTIONS, sources).items():
            for text in (_YAML_TAG.sub("", text) if text.startswith("python/") else text for text in texts):
                if not path.endswith(_TEXTS) or text.startswith(IMPORT):
                    files_with.setdefault(text, []).append(path)
        references = References(self.names, self.tests, "")
        for text in filter(self._names_code, files_with):
            nodes = [node for node in references.named_by(text) if not isinstance(node, String)]
            yield from ((DataFile(path), node) for path in files_with[text] for node in nodes)
        for path in (path for path in self.snapshot.files if path.endswith(_PICKLES)):
            yield DataFile(path), self._any_module(path)
        for path in skipped:
            if path.endswith(".ipynb") or path in self.tests.texts:
                yield DataFile(path), self._any_module(path)

    def _names_code(self, text: str) -> bool:
        if text.startswith(IMPORT) or text.endswith(".py"):
            return text != "setup.py"
        words = words_of(text)
        return len(words) > 1 and any(sign in text for sign in ".:/") and bool(self.table.named(words[0]))

    def readers(self, path: str) -> Iterator[Hop[Node]]:
        """The code that may read a file."""
        yield from (Hop(string, f"by the string `{string.text}`") for string in self._strings_for(path))
        for collector in self.tests.collectors:
            if is_under(path, folder_of(collector)):
                yield Hop(Test(collector), "collects it")
        if path.endswith(".py"):
            yield Hop(CodeThat("reads source code"))
        elif path.endswith(_CONFIGS) and not folder_of(path) and _may_name_code(path):
            yield Hop(UNKNOWN_LIBRARY, f"a library may read {path} without being told to")

    def _strings_for(self, path: str) -> Iterator[String]:
        """Those in code that may name a file. Only tests are taken to read Python source as text."""
        if path.endswith(".py"):
            matches = self._strings_for_source.naming(path)
            wanted = (
                one for one in matches if one.how in ("path", "pattern") and one.string != "__init__.py"
            )
            yield from (String(match.string, in_tests=True) for match in wanted)
            return
        yield String(name_of(path))
        is_for_people = is_prose(path) and folder_of(path) not in self.table.packages
        tests = self.tests.folder_around(path)
        for match in filter(_says_something, self._strings.naming(path)):
            if is_under(folder_of(tests), match.named):
                yield String(match.string, in_tests=True)  # the product would have to name or list more
            elif not is_for_people or (match.named == path and match.how in ("path", "name")):
                yield String(match.string)
            elif self._may_lead_to_prose(match, path):
                yield String(match.string, in_tests=not self._product_may_find(match, path))

    def _may_lead_to_prose(self, match: Match, path: str) -> bool:
        """The word `models` does not mean docs/ref/models/, since code would have to name `docs` as well."""
        if match.named == path:
            return match.how != "piece" or match.string.startswith(".")
        above = folder_of(match.named)
        is_start = not above or above in self.files.projects.by_directory or above in self.table.packages
        return is_start or is_test_code(f"{above}/") or "/" in match.string.strip("/")

    def _product_may_find(self, match: Match, path: str) -> bool:
        """Whether a file with this string can get from the top of the project to a folder of prose."""
        inner = relative_to(path, self.files.projects.of(path).directory)
        top = inner.partition("/")[0].lower()
        for other in self.files.holding_all(match.string):
            strings = self.files.scans[other].strings if other in self.files.scans else []
            is_pointed_there = "/" not in inner or any(top in steps_of(text)[:1] for text in strings)
            is_in_product = match.string in strings and not self.tests.is_test_code(other)
            if is_in_product and (is_pointed_there or match.how == "pattern"):
                return True
        return False

    @cached_property
    def _strings(self) -> Strings:
        return Strings(
            (text for scan in self.files.scans.values() for text in scan.strings), self.snapshot.files
        )

    @cached_property
    def _strings_for_source(self) -> Strings:
        scans = (scan for path, scan in self.files.scans.items() if self.tests.is_test_code(path))
        texts = (text for scan in scans for text in scan.strings if text.endswith(".py"))
        return Strings(texts, self.snapshot.files)


def _says_something(match: Match) -> bool:
    """`/search/?*` fits a folder at the top only by its wildcards."""
    steps = steps_of(match.string)
    return bool(steps[-1].strip("*?")) or len(steps) <= match.named.count("/") + 1


def _may_name_code(path: str) -> bool:
    """The settings of CI and other tools are in hidden files, and no test reads them to load code."""
    is_known_kind = path.endswith((*_CONFIGS, *_SCRIPTS, ".md", ".rst"))
    return is_known_kind and not path.startswith(".") and not ecosystem_of(path)
