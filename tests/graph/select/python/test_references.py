"""Ways in which a test depends on code without plainly calling it."""

import textwrap

import pytest

# A file's first test runs whenever an import may break, which would hide a miss.
FIRST = "def test_first(): ...\n"
OTHER = ("tests/test_bystander.py", "tests/test_m.py::test_other")
TARGET = 'class B:\n    def go(self): return "old"\nclass A:\n    def go(self): ...\n'


def project(module, expression):
    tests = (
        f"import m\n{FIRST}def test_it(): assert 'old' in str({expression})\ndef test_other(): m.other()\n"
    )
    return {"m.py": f"{module}\ndef other(): ...\n", "tests/test_m.py": tests}


# Each case is a module, and an expression whose value shows the edit.
USES = {
    "constant": ('LIMIT = "old"\ndef f(): return LIMIT', "m.f()"),
    "constant of a constant": ('A = "old"\nB = A + "s"\ndef f(): return B', "m.f()"),
    "list that is only searched": ('B = ["old"]\ndef f(x): return x in B and x', "m.f('old')"),
    "class attribute": ('class C:\n    size = "old"', "m.C().size"),
    "default": ('D = "old"\ndef f(x=D): return x', "m.f()"),
    "function in a table": ('def g(): return "old"\nT = {0: g}\ndef f(k): return T[k]()', "m.f(0)"),
    "callback": ('def g(x): return "old"\ndef f(): return list(map(g, [1]))', "m.f()"),
    "decorator's wrapper": ('def d(f):\n    def w(): return "old"\n    return w\n@d\ndef f(): ...', "m.f()"),
    "annotation read at run time": (
        'import typing\nclass A:\n    x = "old"\ndef g(a: "A"): ...\n'
        "def f(): return [t.x for t in typing.get_type_hints(g).values()]",
        "m.f()",
    ),
    "dunder": ('class C:\n    def __repr__(self): return "old"', "m.C()"),
    "descriptor": ('class D:\n    def __get__(self, o, t): return "old"\nclass C:\n    x = D()', "m.C().x"),
    "metaclass": ('class M(type):\n    def __repr__(cls): return "old"\nclass C(metaclass=M): ...', "m.C"),
    "mixin beside a library's base": (
        'import json\nclass X:\n    def default(self, o): return "old"\nclass E(X, json.JSONEncoder): ...',
        "m.E().encode(1j)",
    ),
    "override": (f"{TARGET}class C:\n    def run(self): return self.go()\nclass D(C, B): ...", "m.D().run()"),
    "object that lies about its type": (f"{TARGET}def f(a: A): return a.go()", "m.f(m.B())"),
    "visitor": (
        'class V:\n    def visit(self, n): return getattr(self, "visit_" + n)()\n'
        '    def visit_a(self): return "old"',
        "m.V().visit(chr(97))",
    ),
    "getattr on a module": ('def g(): return "old"', "getattr(m, chr(103))()"),
    "globals": ('def g(): return "old"\ndef f(n): return globals()[n]()', "m.f(chr(103))"),
    "eval": ('def g(): return "old"\ndef f(n): return eval(n + "()")', "m.f(chr(103))"),
    "own entry of sys.modules": (
        'import sys\ndef g(): return "old"\ndef f(n): return getattr(sys.modules[__name__], n)()',
        "m.f(chr(103))",
    ),
    "module __getattr__": ('def __getattr__(name): return "old"', "m.anything"),
    "format string": ('class C:\n    size = "old"\ndef f(x): return "{0.size}".format(x)', "m.f(m.C())"),
    "subclasses": ('class A: ...\nclass B(A):\n    x = "old"', "[c.x for c in m.A.__subclasses__()]"),
    "module's docstring": ('"old"\ndef f(): return __doc__', "m.f()"),
    "function's docstring": ('def f(): "old"', "m.f.__doc__"),
    "base that is one of two": (
        f"{TARGET}if A is None: Base = A\nelse: Base = B\nclass C(Base): ...",
        "m.C().go()",
    ),
    "base that a call returns": (f"{TARGET}def base(): return [B][0]\nclass C(base(), A): ...", "m.C().go()"),
    "class that a decorator replaces": (f"{TARGET}def d(c): return B\n@d\nclass C(A): ...", "m.C().go()"),
    "member that a decorator replaces": (
        f"{TARGET}def d(c):\n    c.v = B\n    return c\n@d\nclass C:\n    v = None",
        "m.C.v().go()",
    ),
    "member that a statement replaces": (f"{TARGET}class C:\n    v = 1\nC.v = B", "m.C.v().go()"),
    "method that a decorator adds to another class": (
        (
            "class C: ...\ndef to(cls): return lambda f: setattr(cls, f.__name__, f)\n"
            '@to(C)\ndef go(self): return "old"'
        ),
        "m.C().go()",
    ),
    "name that a loop binds": ('def g(): return "old"\nfor chosen in [g]: pass', "m.chosen()"),
    "name that an expression binds": ('def g(): return "old"\n(chosen := g)', "m.chosen()"),
    "private name": ('class C:\n    def __go(self): return "old"', "m.C()._C__go()"),
}


@pytest.mark.parametrize("case", USES)
def test_only_the_test_that_uses_it_is_selected(check, case):
    check(project(*USES[case]), left_out=OTHER)


THROUGH_A_LIBRARY = {
    "method of an object that it got through several returns": (
        (
            f"{TARGET}def make(): return [B()][0]\ndef get(): return make()\n"
            "def f(): return lib.call(get(), 'g' + 'o')"
        ),
        "m.f()",
    ),
    "method that its base calls": ('class C(lib.Base):\n    def step(self): return "old"', "m.C().start()"),
    "field that it builds": (
        f"import dataclasses\n{TARGET}@dataclasses.dataclass\nclass C:\n    b: B",
        "m.lib.build(m.C).b.go()",
    ),
    "function that it keeps": (
        '@lib.keep\ndef job(): return "old"\ndef f(n): return lib.run(n)',
        "m.f('j' + 'ob')",
    ),
    "subclass that it keeps": ('class Job(lib.Base):\n    x = "old"', "m.lib.KEPT['J' + 'ob'].x"),
    "adapter of sqlite3": (
        'import sqlite3\ndef adapt(x): return "old"\nsqlite3.register_adapter(complex, adapt)\n'
        "def f(x): return sqlite3.connect(':memory:').execute('select ?', (x,)).fetchone()",
        "m.f(1j)",
    ),
    "constructor of yaml": (
        "import yaml\nLOADERS = []\ndef make(loader, node): return 'old'\n"
        "def start():\n    LOADERS.append(1)\n"
        "    yaml.add_constructor('!x', make, yaml.SafeLoader)\nstart()\n"
        "def f(text): return yaml.safe_load(text)",
        "m.f('!x 1')",
    ),
}


@pytest.mark.parametrize("case", THROUGH_A_LIBRARY)
def test_code_that_a_library_calls(check, case):
    module, expression = THROUGH_A_LIBRARY[case]
    check(project(f"import lib\n{module}", expression))


@pytest.mark.parametrize(
    "load",
    [
        'importlib.import_module("pkg.plugins.csv").load()',
        'importlib.import_module(f"pkg.plugins.{name}").load()',
        'importlib.import_module("pkg.plugins." + name).load()',
        'importlib.import_module(f".plugins.{name}", __package__).load()',
        'importlib.import_module(".".join(["pk" + "g", "plug" + "ins", name])).load()',
        'pydoc.locate("pkg.plugins.csv.load")()',
        'lib.import_string(os.environ.get("X", "vsc.snigulp.gkp"[::-1]))',
        'yaml.unsafe_load(open("tagged.yaml"))',
        'pickle.load(open("saved.pickle", "rb"))',
        'lib.load("pkg.plugins.csv:load")',
        'lib.configure("settings.yaml")',
    ],
)
def test_code_that_is_loaded_by_name(check, load):
    files = {
        "settings.yaml": "reader: pkg.plugins.csv:load\n",
        "tagged.yaml": "!!python/object/apply:pkg.plugins.csv.load []\n",
        "saved.pickle": "cpkg.plugins.csv\nload\n(tR.",
        "pkg/__init__.py": f"import importlib, os, pickle, pydoc, lib, yaml\ndef load(name): return {load}\n",
        "pkg/plugins/__init__.py": "",
        "pkg/plugins/csv.py": 'def load(): return "old"\n',
        "tests/test_m.py": "import pkg\ndef test_it(): assert pkg.load('c' + 'sv') == 'old'\n",
    }
    check(files)


def test_a_function_that_is_named_after_a_colon(check):
    files = project("import lib\ndef f(): return lib.load('jobs:run')", "m.f()")
    check(files | {"jobs.py": "def run(): return 'old'\n", "app.py": "import jobs\n"})


def test_a_module_whose_name_is_built_from_a_prefix(check):
    files = project("import lib\ndef f(name): return lib.load('jobs.' + name)", "m.f('dai' + 'ly')")
    check(files | {"jobs/daily.py": "def load(): return 'old'\n", "app.py": "import jobs.daily\n"})


def test_a_field_whose_type_is_imported_only_for_type_checkers(check):
    files = project("from a import A\nfrom b import B\nA.model_rebuild()", "m.A(b={})")
    files["a.py"] = "import typing, pydantic\nif typing.TYPE_CHECKING:\n    from b import B\n"
    files["a.py"] += "class A(pydantic.BaseModel):\n    b: 'B'\n"
    check(files | {"b.py": "import pydantic\nclass B(pydantic.BaseModel):\n    x: str = 'old'\n"})


def test_a_task_that_a_library_discovers(check):
    check("""
        --- w/__init__.py
        --- w/app.py
        import lib
        def start(): lib.discover("w")
        --- w/tasks.py
        import lib
        @lib.keep
        def rate(): return "old"
        --- tests/test_m.py
        import lib, w.app
        def test_it():
            w.app.start()
            assert lib.run("ra" + "te") == "old"
    """)


@pytest.mark.parametrize("edit", [("db/a1.py", "old", "new"), {"db/b2.py": "import lib\nlib.KEPT.clear()\n"}])
def test_a_migration_that_a_library_runs(check, edit):
    files = {
        "db/a1.py": "import lib\nlib.KEPT[0] = 'old'\n",
        "tests/test_m.py": "import lib\ndef test_it():\n    lib.migrate()\n    assert lib.KEPT[0] == 'old'\n",
    }
    check(files, edit)


def test_an_entry_point_in_the_group_of_a_library(check, site):
    (site / "acme-1.dist-info").mkdir()
    (site / "acme-1.dist-info/METADATA").write_text("Name: acme\nVersion: 1\n")
    (site / "acme-1.dist-info/entry_points.txt").write_text("[lib.plugins]\nrate = acme:rate\n")
    check("""
        --- pyproject.toml
        [project.entry-points."lib.plugins"]
        rate = "acme:rate"
        --- acme/__init__.py
        def rate(): return "old"
        --- app.py
        import acme
        --- tests/test_m.py
        import lib
        def test_it(): assert lib.plugins() == ["old"]
    """)


def test_a_notebook_that_a_test_runs(check):
    check("""
        --- shop.py
        def rate(): return "old"
        --- demo.ipynb
        {"cells": [{"source": ["from shop import rate\\n", "assert rate() == 'o' + 'ld'\\n"]}]}
        --- tests/test_m.py
        import code, json
        def test_it():
            shell = code.InteractiveInterpreter()
            shell.showtraceback = lambda: 1 / 0
            shell.runsource("".join(json.load(open("demo.ipynb"))["cells"][0]["source"]), symbol="exec")
    """)


@pytest.mark.parametrize(
    "start",
    [
        'subprocess.call([sys.executable, "-m", "tool"])',
        'subprocess.call([sys.executable, "bin/run.py"])',
        'subprocess.call([sys.executable, "-c", "import tool.cli; exit(tool.cli.main())"])',
        'os.spawnv(os.P_WAIT, sys.executable, [sys.executable, os.path.join("bin", "r" + "un." + "py")])',
    ],
)
def test_a_program_that_a_test_starts(check, start):
    files = {
        "tool/__init__.py": "",
        "tool/__main__.py": "from .cli import main\nexit(main())\n",
        "tool/cli.py": 'def main(): return len("old") - 3\n',
        "bin/run.py": 'from tool import cli\nif __name__ == "__main__":\n    exit(cli.main())\n',
        "tests/test_m.py": f"import os, subprocess, sys\ndef test_it(): assert {start} == 0\n"
        'def test_other(): subprocess.run(["git", "version"])\n',
    }
    check(files, ("tool/cli.py", "old", "newer"), left_out=OTHER)


@pytest.mark.parametrize(
    "reader",
    [
        "inspect.getsource(m.f)",
        "open(m.__file__).read()",
        "[open('/dev/null', 'w'), *open(m.__file__)]",
        "list(open(m.__file__, 'r+'))",
        "[p.read_text() for p in pathlib.Path(__file__).parents[1].iterdir() if p.stem == chr(109)]",
        "[p.read_text() for p in pathlib.Path().glob('*.py')]",
    ],
)
def test_a_test_that_reads_source_sees_a_comment(check, reader):
    files = project("def f(): ...  # old", reader)
    files["tests/test_m.py"] = "import inspect, pathlib\n" + files["tests/test_m.py"]
    check(files, left_out=OTHER)


def test_a_test_that_only_writes_files_reads_no_source(selects):
    files = project("def f(): ...  # old", "[open(name, 'w') for name in os.listdir(input())]")
    files["tests/test_m.py"] = "import os\n" + files["tests/test_m.py"]
    assert selects(files, ("m.py", "old", "new")) == set()


@pytest.mark.parametrize(
    "use",
    [
        "monkeypatch.setattr(m, 'SIZE', 2)",
        "mock.patch.object(m, 'SIZE', 2).start()",
        "setattr(m, 'SIZE', 2)",
        "getattr(m, 'SIZE')",
        "m.SIZE = 2",
    ],
)
def test_to_get_or_set_one_attribute_is_not_to_use_the_whole_module(check, use):
    files = project("SIZE = 1\ndef f(): return 'old'", "m.f()")
    files["tests/test_m.py"] += f"from unittest import mock\ndef test_one(monkeypatch): {use}\n"
    check(files, left_out=["tests/test_m.py::test_one"])


@pytest.mark.parametrize(
    "use",
    [
        "monkeypatch.setattr(m, 'old', 2)",
        "mock.patch.object(m, 'old', 2).start()",
        "getattr(m, 'old')",
        "getattr(m, f'ol{chr(100)}')",
        "getattr(m, '__dict__')['ol' + 'd']",
        "monkeypatch.setattr(m, 'other', m) or m.other.old",
        "monkeypatch.setattr(m.old, 'size', 2, False)",
        "m.old.size = 2",
    ],
)
def test_the_attribute_that_is_got_or_set_is_used(check, use):
    tests = f"import m\nfrom unittest import mock\n{FIRST}def test_it(monkeypatch): {use}\n"
    check({"m.py": "def old(): ...\ndef other(): ...\n", "tests/test_m.py": tests})


def test_a_module_that_is_handed_on_brings_its_submodules(check):
    files = project(
        "import pkg.sub\ndef use(package): return package.sub.h()\ndef f(): return use(pkg)", "m.f()"
    )
    check(files | {"pkg/__init__.py": "", "pkg/sub.py": "def h(): return 'old'\n"})


def test_a_test_that_another_calls_through_its_module(check):
    files = project("import test_a\ndef load(): return test_a", "m.load().test_first() or m.test_a.SEEN")
    files["tests/test_a.py"] = "SEEN = []\ndef test_first(): SEEN.append('old')\n"
    check(files, ("tests/test_a.py", "old", "new"))


# One such line must not tie every module to the tests of the code around it.
HARMLESS = [
    'logging.getLogger(f"{__name__}.{name}")',
    're.compile(r"^\\s*@")',
    'importlib.import_module(f".unicode{name}", "pkg.data")',
    "dict(locals())",
    'lib.Marker("pkg")',
    '{"pkg.handlers": name}',
]


@pytest.mark.parametrize("line", HARMLESS)
def test_one_line_does_not_reach_the_whole_project(selects, line):
    files = textwrap.dedent("""
        --- pkg/__init__.py
        from pkg import core, rates
        --- pkg/data/__init__.py
        --- pkg/rates.py
        def rate(): return "old"
        --- tests/test_core.py
        from pkg.core import f
        def test_it(): f(1)
        --- tests/test_rates.py
        from pkg.rates import rate
        def test_it(): rate()
        --- pkg/core.py
        import importlib, lib, logging, re
    """)
    edit = ("pkg/rates.py", "old", "new")
    assert selects(f"{files}def f(name): return {line}\n", edit) == {"tests/test_rates.py::test_it"}


@pytest.mark.parametrize(
    "module",
    [
        'class A:\n    def go(self): ...\nclass B:\n    def go(self): return "old"\ndef f(): A().go()',
        'def main(): return "old"\ndef f(): ...\nif __name__ == "__main__":\n    main()',
        'def f():\n    """The old way."""',
        '"""The old way."""\ndef f(): ...',
    ],
)
def test_what_no_test_can_notice_selects_nothing(selects, module):
    assert selects(project(module, "m.f()"), ("m.py", "old", "new")) == set()


def test_a_literal_package_confines_an_import_by_a_computed_name(check):
    loader = "from importlib import import_module\ndef f(name): return import_module(name, 'jobs').load()"
    files = project(loader, "m.f('.dai' + 'ly')") | {"jobs/daily.py": "def load(): return 'old'\n"}
    check(files)


def test_such_an_import_does_not_reach_other_packages(selects):
    loader = "from importlib import import_module\ndef f(name): return import_module(name, 'jobs').load()"
    files = project(loader, "m.f('.dai' + 'ly')") | {"jobs/daily.py": "", "tax.py": "def rate(): 1\n"}
    files |= {"app.py": "import tax\n", "tests/test_tax.py": "import tax\ndef test_rate(): tax.rate()\n"}
    assert selects(files, ("tax.py", "1", "2")) == {"tests/test_tax.py::test_rate"}


@pytest.mark.parametrize("edit", [("old", "new"), ("len(sys.argv)", "not len(sys.argv)")])
def test_a_main_block_with_a_second_condition(check, edit):
    script = "import sys\nif len(sys.argv) and __name__ == '__main__': print('old')"
    files = project(script, "subprocess.check_output([sys.executable, 'm.py'])")
    files["tests/test_m.py"] = "import subprocess, sys\n" + files["tests/test_m.py"]
    check(files, ("m.py", *edit))


def test_the_word_tests_names_no_module_of_tests(selects):
    files = {
        "shop/tests.py": "import unittest\nN = 1\nclass T(unittest.TestCase):\n    def test_it(self): N\n",
        "tests/test_upload.py": "def test_upload(): save(folder='tests')\n",
    }
    assert selects(files, ("shop/tests.py", "1", "2")) == {"shop/tests.py::T::test_it"}


@pytest.mark.parametrize(
    ("place", "load"),
    [
        ("tests", "import tests"),
        ("tests", "if True: import tests"),
        ("tests", "tests = __import__('tests')"),
        ("tests", "tests = __import__('lib').load('tests:own')"),
        ("shop", "tests = __import__('lib').load('tests')"),
    ],
)
def test_a_module_of_tests_with_a_namesake_above_can_still_be_loaded(check, place, load):
    path = "sys.path.insert(0, 'pohs'[::-1])"
    check(
        {
            "shop/tests.py": "import sys\ndef own(): return sys.modules[__name__]\nload = own\nN = 'old'\n",
            f"{place}/test_n.py": f"import sys\n{FIRST}def test_it():\n    {path}\n    {load}\n"
            "    assert tests.N == 'old'\n",
        },
        ("shop/tests.py", "old", "new"),
    )
