"""Invariants of the selector, on random projects. Each seed gives the same project every time."""

import random

import pytest

from gitrag.graph.select.python.graph import Graph
from gitrag.graph.select.python.imports import ImportTable
from gitrag.graph.select.python.references import References

MODULES = ["core", "shop/__init__", "shop/cart", "shop/pay", "shop/ext/__init__", "shop/ext/tax", "jobs"]
# Ways to use `f` of the module {0}, whose last name is {1} and whose package is {2}.
USES = [
    "import {0}\n@@{0}.f()",
    "from {0} import f as g{3}\n@@g{3}()",
    "from {0} import *\n@@K().run()",
    "import {0} as z{3}\n@@getattr(z{3}, input())()",
    "import importlib\n@@importlib.import_module('{0}').f()",
    "import importlib\n@@importlib.import_module(input())",
    "import lib\n@@lib.load('{0}:f')",
    "import subprocess\n@@subprocess.run(['python', '-m', '{0}'])",
    "from {0} import TABLE as T{3}\n@@T{3}[0]()",
    "@@open('{1}.json')",
    "@@__import__('os').listdir(input())",
    "@@None",
    "@@None",
]


def dotted(module):
    return module.removesuffix("/__init__").replace("/", ".")


def use(rng):
    """An import, and an expression that needs it."""
    name = dotted(rng.choice(MODULES))
    return (
        rng.choice(USES)
        .format(name, name.rpartition(".")[2], name.rpartition(".")[0], rng.randrange(99))
        .split("@@")
    )


def module(rng):
    (first, in_f), (second, in_method) = use(rng), use(rng)
    text = (
        f"{first}{second}TABLE = {{}}\ndef f(): return 'f1', {in_f}\n"
        f"class K:\n    def run(self): return 'k1', {in_method}\n"
    )
    if rng.random() < 0.3:
        text += f"import {(other := dotted(rng.choice(MODULES)))}\n{other}.TABLE[0] = f\n"
    return text


def suite_file(rng):
    uses = [use(rng) for _ in range(3)]
    fixtures = ["", "", "db"]
    tests = (
        f"def test_{n}({rng.choice(fixtures)}): {expression}\n" for n, (_, expression) in enumerate(uses)
    )
    return "".join([*(imports for imports, _ in uses), *tests])


def random_project(rng):
    imports, expression = use(rng)
    files = {f"{name}.py": module(rng) for name in MODULES}
    files |= {f"tests/test_{n}.py": suite_file(rng) for n in range(4)}
    files |= {"shop/cart.json": "f1 k1", "tests/pay.json": "f1 k1"}
    return files | {"tests/conftest.py": f"import pytest\n{imports}@pytest.fixture\ndef db(): {expression}\n"}


def random_edit(rng, path=None):
    path = path or rng.choice([*(f"{name}.py" for name in MODULES), "shop/cart.json", "tests/pay.json"])
    word = rng.choice(["f1", "k1"])
    return path, word, word + "!"


def includes(larger, smaller):
    return larger == "all" or (
        smaller != "all" and all(t in larger or t.partition("::")[0] in larger for t in smaller)
    )


@pytest.mark.parametrize("seed", range(12))
def test_more_tests_more_files_or_a_larger_diff_never_deselect_a_test(project_with, seed):
    rng = random.Random(seed)
    project, edit = project_with(random_project(rng)), random_edit(rng)
    first = project.edit(*edit).affected()
    project.write({"tests/test_more.py": suite_file(rng), "tools/unrelated.py": "def g(): ...\n"})
    project.git("add", "tests/test_more.py", "tools")
    project.git("commit", "-qm", "More")
    second = project.affected()
    assert includes(second, first)
    assert includes(project.edit(*random_edit(rng)).affected(), second)


@pytest.mark.parametrize("seed", range(100, 120))
def test_parsing_on_demand_gives_the_answer_of_a_full_link(project_with, monkeypatch, seed):
    rng = random.Random(seed)
    project = project_with(random_project(rng)).edit(*random_edit(rng))
    lazy = project.affected()
    monkeypatch.setattr("gitrag.graph.select.python.analysis.Analysis._quick_search", lambda _: None)
    monkeypatch.setattr(Graph, "prepare", lambda graph, nodes: graph.link(graph.files.paths))
    eager = project.affected()
    assert includes(lazy, eager) and includes(eager, lazy)


def test_a_change_parses_only_the_files_that_may_use_it(project_with, monkeypatch):
    files = {f"p{n}/m.py": f"def g{n}(): ...\n" for n in range(20)}
    files |= {f"tests/test_{n}.py": f"from p{n} import m\ndef test_it(): m.g{n}()\n" for n in range(20)}
    files |= {f"p{n}/__init__.py": "from . import m" for n in range(20)}
    project, linked, link = project_with(files).edit("p7/m.py", "...", "1"), set(), Graph.link
    monkeypatch.setattr(
        Graph, "link", lambda graph, paths: link(graph, [p for p in paths if not linked.add(p)])
    )
    assert project.affected() == {"tests/test_7.py::test_it"}
    assert linked == {"p7/__init__.py", "p7/m.py", "tests/test_7.py"}


def test_a_change_that_reaches_a_hook_links_few_of_its_other_users(project_with, monkeypatch):
    files = {f"user{n}.py": "from core import g\ndef h(): g()\n" for n in range(60)}
    files |= {
        "core.py": "def f(): ...\ndef g(): f()\n",
        "boot.py": "import core\ndef start(): core.f()\n",
        "conftest.py": "import boot\ndef pytest_configure(): boot.start()\n",
    }
    project, linked = project_with(files).edit("core.py", "...", "1"), []
    edges = References.edges
    monkeypatch.setattr(References, "edges", lambda one: linked.append(one.path) or edges(one))
    assert project.affected() == "all"
    assert len(linked) < 30


def test_a_chain_of_star_imports_is_followed_once(project_with, monkeypatch):
    files = {f"m{n}.py": f"from m{n + 1} import *\ndef f{n}(): ...\n" for n in range(100)}
    files |= {"m100.py": "def f(): ...\n", "tests/test_m.py": "from m0 import *\ndef test_it(): f()\n"}
    project, asked, find = project_with(files).edit("m100.py", "...", "1"), [], ImportTable.find
    monkeypatch.setattr(ImportTable, "find", lambda *arguments: asked.append(1) or find(*arguments))
    assert project.affected() == {"tests/test_m.py::test_it"}
    assert len(asked) < 2000
