"""What an access path stands for: following imports, re-exports and base classes. No type is inferred."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from gitrag.graph.resolve.python.modules import stem_of
from gitrag.graph.select.python import third_party
from gitrag.graph.select.python.sources import PythonFiles
from gitrag.index.languages.python.usage.facts import Definition, Import

Parts = tuple[str, ...]


class Global(NamedTuple):
    """A name of one of the project's modules, and the attributes that follow it."""

    path: str
    name: str
    rest: Parts = ()


class WholeModule(NamedTuple):
    stem: str


class External(NamedTuple):
    dotted: str


class Located(NamedTuple):
    path: str
    definition: Definition


class Ancestry(NamedTuple):
    classes: list[Located]  # the class itself first
    external: list[str]  # the bases from outside the repository
    computed: list[Global]  # those that a call or a variable gives


class StarSources(NamedTuple):
    """Where a file's names may come from, by any number of `import *`."""

    paths: list[str]  # the file itself first
    stems: list[str]


class Names:
    def __init__(self, files: PythonFiles) -> None:
        self.files, self.table = files, files.table
        self.resolve, self._exported = cache(self._resolve), cache(self._find_exported)
        self.external = cache(self._external)
        self.star_sources, self._starred = cache(self._star_sources), cache(self._find_starred)
        self.ancestry, self.members = cache(self._ancestry), cache(self._members)

    def imported(self, path: str, item: Import) -> list[str]:
        """The stems of the modules that an import statement loads, but for their parents."""
        stems = self.table.find(item.module, path)
        return stems + [
            child for stem in stems if item.name for child in self.table.children(stem, item.name)
        ]

    def is_external(self, path: str, item: Import) -> bool:
        """A folder without `__init__.py`, or a module with a standard name, may lose to an installed one."""
        if item.module.startswith("."):
            return False
        top = item.module.partition(".")[0]
        stems = [*self.table.find(top, path), *self.imported(path, item)]
        return third_party.is_standard(top) or not any(stem in self.table.files for stem in stems)

    def entry(self, path: str, item: Import) -> tuple[list[str], Parts]:
        """The modules at which an imported name starts, and the path from there."""
        module = item.module if item.name or item.alias else item.bound
        return self.table.find(module, path), (item.name,) if item.name not in ("", "*") else ()

    def _external(self, path: str, parts: Parts) -> list[str]:
        """The dotted names from outside the repository that a path in a file may be, by its own imports."""
        file, found = self.files[path], []
        for item in file.bindings.get(parts[0], ()):
            if self.is_external(path, item):
                start = [item.module, item.name] if item.name or item.alias else [item.bound]
                found.append(".".join(filter(None, [*start, *parts[1:]])))
        if parts[0] not in file.bindings and parts[0] not in file.named:
            stars = (item.module for item in file.bindings.get("*", ()) if self.is_external(path, item))
            found += [".".join([module, *parts]) for module in ("builtins", *stars)]
        return found

    def _resolve(self, path: str, access_path: str) -> list[Global | WholeModule | External]:
        """All that an access path in a file may stand for, after every re-export."""
        parts = tuple(access_path.split("."))
        found: list[Global | WholeModule | External] = []
        pending = self._meanings(path, parts[0])
        for value in pending:
            found += self._follow(value, parts[1:])
        return list(dict.fromkeys(found))

    def _follow(
        self, value: Global | WholeModule | External, parts: Parts
    ) -> Iterator[Global | WholeModule | External]:
        if not parts:
            yield value
        elif isinstance(value, Global):
            yield value._replace(rest=value.rest + parts)
        elif isinstance(value, External):
            yield External(".".join([value.dotted, *parts]))
        else:
            files = self.table.files.get(value.stem, ())
            undefined = [Global(path, parts[0]) for path in files]
            for inner in self._exported(value.stem, parts[0]) or undefined:
                yield from self._follow(inner, parts[1:])

    def _meanings(self, path: str, name: str) -> list[Global | WholeModule | External]:
        found = self._search([(path, name)], [])
        is_bound = name in self.files[path].bindings
        return found if found or is_bound else list(map(External, self.external(path, (name,))))

    def _find_exported(self, stem: str, name: str) -> list[Global | WholeModule | External]:
        submodules = [WholeModule(child) for child in self.table.children(stem, name)]
        return self._search([(path, name) for path in self.table.files.get(stem, ())], list(submodules))

    def _search(
        self, places: list[tuple[str, str]], found: list[Global | WholeModule | External]
    ) -> list[Global | WholeModule | External]:
        """Follow names through the files that re-export them. These may form a circle, hence the loop."""
        seen, words = set(places), self.files.words
        for start, name in places:
            paths, stems = self.star_sources(start)
            if name in self.table.last_names:
                found += [WholeModule(child) for stem in stems for child in self.table.children(stem, name)]
            # A file without the word need not be parsed.
            for path in [path for path in paths if name in words[path]] if name.isidentifier() else paths:
                file = self.files[path]
                if name in file.named:
                    found.append(Global(path, name))
                if name in file.bindings:
                    found += map(External, self.external(path, (name,)))
                for item in file.bindings.get(name, ()):
                    modules, sources = self._imported_as(path, item)
                    found += modules
                    places += [source for source in sources if source not in seen]
                    seen.update(sources)
        return list(dict.fromkeys(found))

    def _imported_as(self, path: str, item: Import) -> tuple[list[WholeModule], list[tuple[str, str]]]:
        """The modules that an import may bind, and the names in other files that it may copy."""
        stems = self.entry(path, item)[0]
        if not item.name:
            return list(map(WholeModule, stems)), []
        modules = [WholeModule(child) for stem in stems for child in self.table.children(stem, item.name)]
        return modules, [(other, item.name) for stem in stems for other in self.table.files.get(stem, ())]

    def _star_sources(self, start: str) -> StarSources:
        paths, stems = [start], dict[str, None]()
        for path in paths:
            for stem in self._starred(path):
                if stem not in stems:
                    stems[stem] = None
                    paths += self.table.files.get(stem, ())
        return StarSources(list(dict.fromkeys(paths)), list(stems))

    def _find_starred(self, path: str) -> list[str]:
        items = self.files[path].bindings.get("*", ()) if path in self.files.with_star_import else ()
        return [stem for item in items for stem in self.table.find(item.module, path)]

    def modules_at(self, stem: str, name: str) -> tuple[list[str], bool]:
        """The modules of the same top-level package that an attribute may be, and whether it may be else."""
        if name not in self.table.last_names:
            return [], True
        values = self._exported(stem, name)
        tops = {dotted.partition(".")[0] for dotted in self.table.names_of(stem)}
        stems = [value.stem for value in values if isinstance(value, WholeModule)]
        own = [
            other
            for other in stems
            if other in self.table.children(stem, name)
            or any(n.partition(".")[0] in tops and n.endswith(f".{name}") for n in self.table.names_of(other))
        ]
        return own, len(own) < len(values) or not own

    def is_defined(self, path: str, name: str) -> bool:
        """Whether a module's attribute can be traced. If not, `__getattr__` or `globals()` may supply it."""
        is_dunder = name in ("__name__", "__file__", "__doc__", "__package__")
        is_bound = name in self.files[path].bindings
        return is_dunder or is_bound or bool(self._exported(stem_of(path), name))

    def definitions(self, value: Global) -> list[Located]:
        """Those of a name, or of the member that follows it if the name is a class with that member."""
        own = [Located(value.path, one) for one in self.files[value.path].named.get(value.name, ())]
        if value.rest and any(one.definition.kind == "class" for one in own):
            return list(self.members(value.path, value.name).get(value.rest[0], own))
        return own

    def _members(self, path: str, class_name: str) -> dict[str, list[Located]]:
        """The definitions in a class and in all of its bases, by name and nearest first."""
        found: dict[str, list[Located]] = {}
        classes = self.ancestry(path, class_name).classes
        for at, owner in dict.fromkeys((at, owner.name) for at, owner in classes):
            for member in self.files[at].members.get(owner, ()):
                found.setdefault(member.own_name, []).append(Located(at, member))
        return found

    def _ancestry(self, path: str, name: str) -> Ancestry:
        ancestry, classes = Ancestry([], [], []), [(path, name)]
        for at, class_name in classes:
            for definition in self.files[at].named.get(class_name, ()):
                if definition.kind != "class":
                    ancestry.computed.append(Global(at, class_name))
                    continue
                ancestry.classes.append(Located(at, definition))
                for value in (value for base in definition.bases for value in self.resolve(at, base)):
                    if isinstance(value, External):
                        ancestry.external.append(value.dotted)
                    elif isinstance(value, Global):
                        nested = ".".join([value.name, *value.rest])
                        base = (value.path, nested if nested in self.files[value.path].named else value.name)
                        classes += [base] if base not in classes else []
        return ancestry

    def named_in_text(self, dotted: str) -> Iterator[tuple[str, Sequence[str]]]:
        """The longest modules that a dotted string starts with, each with the names that follow."""
        parts = dotted.split(".")
        for length in range(len(parts), 0, -1):
            if stems := self.table.named(".".join(parts[:length])):
                return ((stem, parts[length:]) for stem in stems)
        return iter(())
