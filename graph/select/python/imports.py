"""Which files a dotted name may stand for. `sys.path` is not known, so every candidate counts."""

from collections.abc import Iterable

from gitrag.graph.resolve.python.modules import stem_of
from gitrag.index.paths import (
    folder_of,
    folders_above,
    folders_of,
    is_test_code,
    is_under,
    joined,
    name_of,
    relative_to,
    starting_with,
)


class ImportTable:
    """A *stem* is a module's path without `.py` or `/__init__.py`, or the path of a folder of modules.

    Any folder that is no package may be on the path. `roots` are further folders that are, and `renamed` maps
    a dotted name to the stem that a manifest installs under it.
    """

    def __init__(
        self, paths: Iterable[str], roots: Iterable[str], renamed: Iterable[tuple[str, str]]
    ) -> None:
        self.files: dict[str, list[str]] = {}  # by stem
        for path in paths:
            self.files.setdefault(stem_of(path), []).append(path)
        every = [path for own in self.files.values() for path in own]
        self.packages = {folder_of(path) for path in every if stem_of(path) == folder_of(path)}
        self._not_roots = self.packages - {"", *roots}
        self._renamed = list(renamed)
        self._names: dict[str, list[str]] = {}
        self._stems: dict[str, list[str]] = {}
        self.last_names: set[str] = set()
        self._in_order = sorted({*self.files, *folders_of(every)})
        self._by_last_name: dict[str, list[str]] = {}
        for stem in self._in_order:
            self._by_last_name.setdefault(name_of(stem), []).append(stem)
            self._add_names(stem, self._find_names(stem))

    def _find_names(self, stem: str) -> list[str]:
        paths = [relative_to(stem, root) for root in folders_above(stem) if root not in self._not_roots]
        paths += [joined(name, relative_to(stem, at)) for name, at in self._renamed if is_under(stem, at)]
        return [path.replace("/", ".") for path in dict.fromkeys(paths) if path]

    def add_link(self, link: str, target: str) -> None:
        """Let what a symbolic link points at be imported under the link's own name too."""
        for stem in (stem for stem in self._names if is_under(stem, stem_of(target))):
            self._add_names(stem, self._find_names(joined(stem_of(link), relative_to(stem, stem_of(target)))))

    def add_top_level_name(self, name: str) -> None:
        """Let every module and package of this name be imported by it alone, wherever it lies."""
        for top in self._by_last_name.get(name, ()):
            for stem in (top, *starting_with(f"{top}/", self._in_order)):
                self._add_names(stem, [relative_to(stem, folder_of(top)).replace("/", ".")])

    def _add_names(self, stem: str, names: list[str]) -> None:
        self._names.setdefault(stem, []).extend(names)
        for name in names:
            self._stems.setdefault(name, []).append(stem)
            self.last_names.add(name.rpartition(".")[2])

    def names_of(self, stem: str) -> list[str]:
        return self._names.get(stem, [])

    def named(self, dotted: str) -> list[str]:
        return self._stems.get(dotted, [])

    def is_hidden(self, stem: str) -> bool:
        """Whether a module of tests has a namesake further up, as `shop/tests.py` has in the folder `tests`.

        Its bare name then means it only where its own folder comes first on the path.
        """
        name = name_of(stem)
        above = (joined(folder, name) for folder in folders_above(folder_of(stem)))
        return is_test_code(f"{name}.py") and any(one != stem and one in self.named(name) for one in above)

    def find(self, module: str, importer: str) -> list[str]:
        """The stems that an import statement in a file may mean."""
        name = module.lstrip(".")
        if name != module:
            package = importer
            for _ in range(len(module) - len(name)):
                package = folder_of(package)
            stems = [package]
            for part in filter(None, name.split(".")):
                stems = [child for stem in stems for child in self.children(stem, part)]
            return stems
        return self.named(name)

    def children(self, stem: str, name: str) -> list[str]:
        """A package's submodule. If the folder lacks it, another portion of the package may have it."""
        if joined(stem, name) in self._names:
            return [joined(stem, name)]
        found = (child for package in self.names_of(stem) for child in self.named(f"{package}.{name}"))
        return list(dict.fromkeys(found))

    def parents(self, path: str) -> list[str]:
        """The `__init__.py` files that are imported before a file."""
        above = (folder for folder in folders_above(stem_of(path)) if folder in self.packages)
        return [init for folder in above for init in self.files[folder]]
