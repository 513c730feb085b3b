"""Put caches into a real application, change what each keeps, and check that no failing test is left out.

    python bench/selection/caches.py PROJECT PRODUCT_FOLDER [--seed 1]

Each cache is consulted by a function of the application that several tests run, but not all. So one test
fills it, and the others get its content without running the code that made it.
"""

import argparse
import ast
import random
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from project import Project, missed

CACHES = tomllib.loads(
    (Path(__file__).parents[2] / "tests/graph/select/recorded/cache_shapes.toml").read_text()
)
START = 'import collections, contextvars, functools, pathlib, sqlite3, tempfile\ndef h(): return "old"\n'
OF_DJANGO = {
    "Django's cache": "from django.core.cache import cache\ndef get(k): return cache.get_or_set('v', h)",
    "Django's cache in files": "from django.core.cache.backends.filebased import FileBasedCache\n"
    "C = FileBasedCache(tempfile.mkdtemp(), {})\ndef get(k): return C.get_or_set('v', h)",
    "SimpleLazyObject": "from django.utils.functional import SimpleLazyObject\n"
    "V = SimpleLazyObject(h)\ndef get(k): return str(V)",
}
OF_FLASK = {
    "werkzeug's cached_property": "from werkzeug.utils import cached_property\n"
    "class C:\n    @cached_property\n    def v(self): return h()\nc = C()\ndef get(k): return c.v",
    "Jinja's templates": "import jinja2\n"
    "E = jinja2.Environment(loader=jinja2.FunctionLoader(lambda name: h()))\n"
    "def get(k): return E.get_template('v').render()",
}


class Place(NamedTuple):
    """The last statement of a function."""

    path: str
    line: int
    column: int


def insert(project: Project, place: Place, statement: str) -> None:
    file = project.root / place.path
    lines = file.read_text().split("\n")
    lines.insert(place.line - 1, " " * place.column + statement)
    file.write_text("\n".join(lines))
    project.forget_bytecode(place.path)


def places_in(project: Project, folder: str) -> Iterator[Place]:
    for path in project.git("ls-files", f"{folder}/*.py").splitlines():
        for node in ast.walk(ast.parse((project.root / path).read_text())) if "test" not in path else ():
            if isinstance(node, ast.FunctionDef) and isinstance(last := node.body[-1], ast.Return):
                yield Place(path, last.lineno, last.col_offset)


def is_run_by_some_tests(project: Project, place: Place) -> bool:
    insert(project, place, "changed = 1")
    answer = project.affected("HEAD")
    project.check_out("HEAD")
    return 3 <= answer["selected"] <= answer["total"] / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("product")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    project = Project(options.project)
    head, shapes = project.git("rev-parse", "HEAD"), CACHES | (OF_DJANGO if project.is_django else OF_FLASK)
    project.check_out(head)
    project.run("rag", "record", "--all")
    places = [one for one in places_in(project, options.product) if is_run_by_some_tests(project, one)]
    chosen = sorted(random.Random(options.seed).choices(places, k=len(shapes)), reverse=True)
    for number, (code, place) in enumerate(zip(shapes.values(), chosen, strict=True)):
        (project.root / f"{options.product}/cache_{number}.py").write_text(f"{START}{code}\n")
        insert(project, place, f"from {options.product}.cache_{number} import get; assert get(1) == 'old'")
    project.git("add", "--all")
    project.git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Add caches")
    project.run("rag", "record", "--all")
    already, unsafe = project.test().failures, 0
    for number, name in enumerate(shapes):
        path = f"{options.product}/cache_{number}.py"
        (project.root / path).write_text((project.root / path).read_text().replace('"old"', '"new"'))
        project.forget_bytecode(path)
        broken, answer = project.test().failures - already, project.affected("HEAD")
        left_out = missed(broken, answer)
        unsafe += bool(left_out)
        share = f"{answer['selected']} of {answer['total']}"
        print(f"{name:30}{len(broken):3} fail, {len(left_out)} missed, {share} selected", flush=True)
        project.check_out("HEAD")
        project.forget_bytecode(path)
    project.check_out(head)
    print(f"{len(shapes)} caches in {len(set(chosen))} functions, {unsafe} unsafe")
    raise SystemExit(bool(unsafe))


if __name__ == "__main__":
    main()
