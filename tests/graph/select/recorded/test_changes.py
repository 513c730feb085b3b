"""Each kind of change, judged by really running the tests: all that fail must be selected, and few others.

A case is a module `m`, an edit to it, and the bodies of its tests. Each edit turns "old" into "new", unless
the case gives another. A test whose name starts with `spared` must not be selected.
"""

import re
import subprocess
import tomllib
from pathlib import Path

import pytest

CACHES = tomllib.loads(Path(__file__).with_name("cache_shapes.toml").read_text())
H = 'def h(): return "old"\n'
CHECK = "assert m.get({}) == 'old'"
# The first and the last test fill the cache in the two passes. The one between them never does.
HITS = {
    "first": CHECK.format(1),
    "between": CHECK.format(1),
    "last": CHECK.format(1),
    "spared": "0 and m.h()",
}

DIRECT = dict.fromkeys(("first", "between", "last"), "assert m.{} == 'old'")
FILL = "request.getfixturevalue('filled')"
CASES = {
    **{f"cache: {name}": (H + source, None, HITS) for name, source in CACHES.items()},
    "cache that tests use directly": (
        H + "@functools.cache\ndef v(): return h()",
        None,
        {name: body.format("v()") for name, body in DIRECT.items()},
    ),
    "cache that another function hits": (
        H + "@functools.cache\ndef v(): return h()\ndef other(): return v()",
        None,
        {"first": "m.v()", "between": "assert m.other() == 'old'", "last": "m.v()"},
    ),
    "cache that a shared fixture fills in both passes": (
        H + "@functools.cache\ndef v(): return h()\n@pytest.fixture(scope='module')\ndef filled(): v()",
        None,
        {"first": FILL, "between": "assert m.v() == 'old'", "last": FILL},
    ),
    "table that a method fills during the import": (
        "T = {}\nclass Loader:\n    def go(self): T[1] = 'old'\ndef make(): return Loader()\n"
        "A = [one.go() for one in [make()]]\ndef get(k): return T[k]",
        None,
        {"it": CHECK.format(1)},
    ),
    "body": (H + "def get(k): return h() if k else 0", None, {"it": CHECK.format(1), "spared": "m.get(0)"}),
    "nested function": (
        "def get(k):\n    def inner(): return 'old'\n    return inner() if k else 0",
        None,
        {"it": CHECK.format(1), "spared": "m.get(0)"},
    ),
    "variable of a closure": (
        "def make():\n    v = 'old'\n    def get(k): return v\n    return get\nget = make()\ndef f(): ...",
        None,
        {"it": CHECK.format(1), "spared": "m.f()"},
    ),
    "constant": (
        "A = 'old'\nB = [A]\ndef get(k): return B[0]\ndef f(k): return k and get(k)",
        None,
        {"through": CHECK.format(1), "direct": "assert m.A == 'old'", "spared": "m.f(0)"},
    ),
    "constant as a default": (
        "A = 'old'\ndef get(k, v=A): return v\ndef f(): ...",
        None,
        {"it": CHECK.format(1), "spared": "m.f()"},
    ),
    "constant by a computed name": (
        "A = 'old'\ndef get(k): return globals()[chr(65)]\ndef f(): ...",
        None,
        {"it": CHECK.format(1), "by_module": "assert getattr(m, chr(65)) == 'old'", "spared": "m.f()"},
    ),
    "condition": (
        "if 'old' > 'o':\n    def get(k): return 'o' + 'ld'\nelse:\n    def get(k): ...\ndef f(): ...",
        None,
        {"it": CHECK.format(1), "spared": "m.f()"},
    ),
    "class attribute": (
        "class C:\n    shade = 'old'\n    def get(self): return self.shade\n    def f(self): ...\n"
        "class D:\n    shade = 1",
        None,
        {"it": "assert m.C().get() == 'old'", "spared": "m.C().f()", "spared_class": "m.D.shade"},
    ),
    "attribute in a format": (
        "class C:\n    shade = 'old'\nTEXT = '{0.shade}'\ndef get(k): return TEXT.format(C)",
        None,
        {"it": CHECK.format(1)},
    ),
    "field of a dataclass": (
        "@dataclasses.dataclass\nclass C:\n    field: str = 'old'\ndef f(): ...",
        None,
        {"it": "assert 'old' in repr(m.C())", "spared": "m.f()"},
    ),
    "order of fields": (
        "@dataclasses.dataclass\nclass C:\n    a: int\n    b: int",
        ("    a: int\n    b: int", "    b: int\n    a: int"),
        {"it": "assert dataclasses.astuple(m.C(b=1, a=2)) == (2, 1)"},
    ),
    "import": (
        "from math import floor as rounded\ndef get(k): return rounded(k)\ndef f(): ...",
        ("floor as", "ceil as"),
        {"it": "assert m.get(0.5) == 0", "spared": "m.f()"},
    ),
    "signature": (
        "def get(k): ...\ndef f(): ...",
        ("get(k)", "get(k, other=0)"),
        {
            "refused": "with pytest.raises(TypeError): m.get(1, 2)",
            "read": "assert len(inspect.signature(m.get).parameters) == 1",
            "spared": "m.f()",
        },
    ),
    "annotation": (
        "from typing import List\ndef get(k: List[int]): ...\nclass C:\n    size: List[int] = []",
        (
            "List\ndef get(k: List[int]): ...\nclass C:\n    size: List[int]",
            "Set\ndef get(k: Set): ...\nclass C:\n    size: Set",
        ),
        {
            "of_function": "assert 'List' in str(m.get.__annotations__)",
            "of_class": "import typing; assert 'List' in str(typing.get_type_hints(m.C))",
            "spared": "m.get(m.C.size)",
        },
    ),
    "annotation of a field": (
        "import typing\n@dataclasses.dataclass\nclass C:\n    field: int = 0",
        ("int", "typing.ClassVar[int]"),
        {"it": "m.C(1)"},
    ),
    "decorator that keeps the function from running": (
        "def deny(f): return lambda: 'old'\n@deny\ndef get(): ...\ndef f(): ...",
        ("@deny\n", ""),
        {"it": CHECK.format(""), "spared": "m.f()"},
    ),
    "generator that was never started": (
        "def get(k):\n    1 / k\n    yield",
        ("    yield", "    return"),
        {"it": "m.get(0)"},
    ),
    "deleted function": (H + "def f(): ...", (H, ""), {"it": "m.h()", "named": "m.h", "spared": "m.f()"}),
    "new function that hides a builtin": (
        "def get(k): return len([k])\ndef f(): ...",
        ("def f", "def len(x): ...\ndef f"),
        {"it": "assert m.get(0)", "spared": "m.f()"},
    ),
    "new method that overrides": (
        "class B:\n    def shade(self): return 'old'\nclass C(B):\n    def f(self): ...",
        ("    def f", "    def shade(self): ...\n    def f"),
        {"it": "assert m.C().shade()", "spared": "m.C().f()"},
    ),
    "new method that Python calls": (
        "class C:\n    def f(self): ...",
        ("    def f", "    def __len__(self): return 0\n    def f"),
        {"it": "assert m.C()"},
    ),
    "new method of a visitor": (
        "class V(ast.NodeVisitor):\n    def f(self): ...",
        ("    def f", "    def visit_Name(self, node): 1 / 0\n    def f"),
        {"it": "m.V().visit(ast.parse('a'))"},
    ),
    "new function that registers itself": (
        "T = []\ndef on(f): T.append(f)\ndef count(): return len(T)\ndef f(): ...",
        ("def f", "@on\ndef g(): ...\ndef f"),
        {"it": "assert not m.count()", "spared": "m.f()"},
    ),
    "new subclass": (
        "class B: ...\ndef count(): return len(B.__subclasses__())\ndef f(): ...",
        ("def f", "class C(B): ...\ndef f"),
        {"it": "assert not m.count()", "spared": "m.f()"},
    ),
    "code that ran during the import": (
        H + "A = h()\ndef get(k): return A\ndef f(): ...",
        None,
        {"it": CHECK.format(1), "spared": "m.f()"},
    ),
    "code that filled a table during the import": (
        "T = {}\ndef load(): T[1] = 'old'\nload()\ndef get(k): return T[k]\ndef f(): ...",
        None,
        {"it": CHECK.format(1), "spared": "m.f()"},
    ),
    "docstring": (
        "def get(k):\n    'old'\ndef f(): ...",
        None,
        {"it": "assert m.get.__doc__ == 'old'", "by_inspect": "assert inspect.getdoc(m.get) == 'old'"}
        | {"spared": "m.get(1)"},
    ),
    "docstring that a decorator reads": (
        "T = []\ndef on(f): T.append(f.__doc__)\n@on\ndef g():\n    'old'\ndef get(k): return T[0]",
        None,
        {"it": CHECK.format(1)},
    ),
    "docstring of a function that is passed to a library": (
        "import click\ndef g():\n    'old'\nC = click.command()(g)\ndef get(k): return C.help",
        None,
        {"it": CHECK.format(1), "spared": "m.g()"},
    ),
    "class that is registered with an abstract base": (
        "class B: ...\ncollections.abc.Sequence.register(B)\nA = 1",
        ("Sequence", "Set"),
        {"first": "m.A", "it": "assert isinstance(m.B(), collections.abc.Sequence)", "spared": "m.A"},
    ),
    "line number": (
        "def get(k): return sys._getframe().f_lineno\ndef f(): ...",
        ("def get", "# A comment\ndef get"),
        {"it": "assert m.get(1) == 2", "spared": "m.f()"},
    ),
    "source as text": (
        "def f(): ...  # old",
        None,
        dict.fromkeys(DIRECT, "assert 'old' in inspect.getsource(m.f)") | {"spared": "m.f()"},
    ),
    "thread": (
        H + "POOL = concurrent.futures.ThreadPoolExecutor(1)\ndef get(k): return POOL.submit(h).result()",
        None,
        HITS,
    ),
    "child process": (
        H + "A = 1",
        None,
        {
            "it": "subprocess.run([sys.executable, '-c',"
            " f'from {m.__name__} import h; assert h() == \"old\"'],"
            " check=True, env={'PYTHONPATH': '.'})",
            "spared": "m.A",
        },
    ),
    "forked child": (
        H + "def get(k):\n    with multiprocessing.get_context('fork').Pool(1) as pool:\n"
        "        return pool.apply(h)",
        None,
        {"it": CHECK.format(1)},
    ),
}
IMPORTS = (
    "import ast, collections, concurrent.futures, contextvars, dataclasses, functools, inspect, "
    "multiprocessing, pathlib, sqlite3, subprocess, sys, tempfile, pytest\n"
)


def edited(module, edit):
    old, new = edit or ("old", "new")
    assert old in module
    return module.replace(old, new, 1)


@pytest.mark.parametrize("half", [0, 1])
def test_every_test_that_an_edit_breaks_is_selected(repo, plain_pytest, half):
    cases = dict(list(CASES.items())[half::2])
    if not hasattr(subprocess.os, "fork"):
        cases.pop("forked child", None)
    before, after, files = {}, {}, {"pytest.ini": "[pytest]\npythonpath = .\n"}
    for number, (module, edit, tests) in enumerate(cases.values()):
        before[f"m{number}.py"] = f"{IMPORTS}{module}\n"
        after[f"m{number}.py"] = f"{IMPORTS}{edited(module, edit)}\n"
        bodies = "".join(f"def test_{name}(request):\n    {body}\n" for name, body in tests.items())
        fixtures = "filled = m.filled\n" if "def filled" in module else ""
        files[f"test_{number}.py"] = f"{IMPORTS}import m{number} as m\n{fixtures}{bodies}"
    project = repo(files | before)
    assert project.run("record").exit_code == 0

    project.write(after)
    output = subprocess.run(["pytest", "-q", "--tb=no", "-rfE"], cwd=project.root, capture_output=True)
    failing = set(re.findall(r"^FAILED (\S+)", output.stdout.decode(), re.MULTILINE))
    project.write(before)

    wrong = {}
    for number, name in enumerate(cases):
        path = f"m{number}.py"
        selected = project.write({path: after[path]}).affected()
        project.write({path: before[path]})
        broken = {test for test in failing if test.startswith(f"test_{number}.py")}
        assert broken, f"{name}: no test notices this edit"
        if selected == "all" or f"test_{number}.py" in selected:
            wrong[name] = "a whole file or more"
        elif broken - selected or any(f"test_{number}.py::test_spared" in test for test in selected):
            wrong[name] = {"missed": broken - selected, "selected": selected}
    assert wrong == {}
