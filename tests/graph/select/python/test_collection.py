"""Fixtures, set-up, and which tests a runner collects."""

import subprocess
import sys

import pytest

# A file's first test runs whenever an import may break, which would hide a miss.
FIRST = "def test_first(): ...\n"
OTHER = ("tests/test_bystander.py", "tests/sub/test_m.py::test_other")
M = {"m.py": 'def f(): assert "old" == "o" + "ld"\n'}
EDIT = ("m.py", "old", "new")
HEAD = "import pytest, unittest, m\n"
FIXTURE = "@pytest.fixture\ndef db(): m.f()\n"
ASKED = "def test_it(db): ..."


def project(conftest, test):
    return M | {
        "tests/sub/conftest.py": f"{HEAD}{conftest}\n",
        "support/plugin.py": HEAD + FIXTURE,
        "tests/sub/test_m.py": f"{HEAD}{FIRST}{test}\ndef test_other(): ...\n",
    }


FIXTURES = {
    "parameter": (FIXTURE, ASKED),
    "usefixtures": (FIXTURE, "@pytest.mark.usefixtures('db')\ndef test_it(): ..."),
    "mark in a variable": (FIXTURE, "use = pytest.mark.usefixtures('db')\n@use\ndef test_it(): ..."),
    "computed request": (FIXTURE, "def test_it(request): request.getfixturevalue('d' + chr(98))"),
    "override that asks for the outer": (FIXTURE, f"@pytest.fixture\ndef db(db): ...\n{ASKED}"),
    "name option": ("@pytest.fixture(name='db')\ndef make(): m.f()", ASKED),
    "override of what a conftest's fixture needs": (
        "@pytest.fixture\ndef db(): ...\n@pytest.fixture\ndef app(db): ...",
        f"{FIXTURE}def test_it(app): ...",
    ),
    "star import": ("from support.plugin import *", ASKED),
    "decorator by another name": ("from pytest import fixture as given\n@given\ndef db(): m.f()", ASKED),
    "decorator of the project": ("def given(f): return pytest.fixture(f)\n@given\ndef db(): m.f()", ASKED),
    "made by a call": ("def make(): m.f()\ndb = pytest.fixture(make)", ASKED),
    "parametrized value": ("", "@pytest.mark.parametrize('f', [m.f])\ndef test_it(f): f()"),
    "condition in a string": ("", "@pytest.mark.skipif('m.f()', reason='')\ndef test_it(): ..."),
    "function of the test's module": (
        "@pytest.fixture\ndef db(request): request.module.start()",
        f"def start(): m.f()\n{ASKED}",
    ),
}
_WHOLE_FILE = (
    "mark in a variable",
    "decorator by another name",
    "decorator of the project",
    "made by a call",
)


@pytest.mark.parametrize("case", FIXTURES)
def test_a_fixture_counts_for_the_tests_that_get_it(check, case):
    check(project(*FIXTURES[case]), left_out=OTHER[:1] if case in _WHOLE_FILE else OTHER)


def test_a_plugins_fixture_counts_only_for_those_who_ask(check):
    check(project("", ASKED) | {"conftest.py": "pytest_plugins = ['support.plugin']"}, left_out=OTHER)


def test_an_override_hides_the_outer_fixture(selects):
    assert selects(project(FIXTURE, f"@pytest.fixture\ndef db(): ...\n{ASKED}"), EDIT) == set()


@pytest.mark.parametrize(
    "conftest",
    [
        "@pytest.fixture(autouse=True)\ndef db(): m.f()",
        "always = pytest.fixture(autouse=True)\n@always\ndef db(): m.f()",
        "def pytest_runtest_setup(): m.f()",
    ],
)
def test_what_holds_for_all_tests_below_a_conftest(check, conftest):
    check(project(conftest, "def test_it(): ..."))


@pytest.mark.parametrize(
    "header",
    [
        "class TestC(unittest.TestCase):\n    def setUp(self): m.f()",
        "class TestC(unittest.TestCase):\n    @classmethod\n    def setUpClass(cls): m.f()",
        "class Base:\n    def teardown_method(self): m.f()\nclass TestC(Base):",
        "class TestC:\n    @pytest.fixture(autouse=True)\n    def db(self): m.f()",
        FIXTURE + "@pytest.mark.usefixtures('db')\nclass TestC:",
    ],
)
def test_shared_set_up_counts_for_every_test_of_its_class(check, header):
    check(project("", f"{header}\n    def test_a(self): ...\n    def test_b(self): ..."), left_out=OTHER)


RUN = "def run(*_): m.f()\n"
GENERATED = [
    f"{RUN}def setup_module(): run()",
    f"{RUN}class TestA: ...\nTestA.test_a = run",
    f"{RUN}def add(cls):\n    cls.test_a = run\n    return cls\n@add\nclass TestA: ...",
    f"{RUN}def add(): globals()['test_' + 'a'] = run\n_ = add()",
    f"{RUN}for n in 'ab': globals()['test_' + n] = run",
    f"{RUN}run.__test__ = True",
    f"{RUN}def base(): return type('B', (), dict(test_a=run))\nclass TestA(base()): ...",
    "def make():\n    class T:\n        def test_a(self): m.f()\n    return T\nTestA = make()",
    "class Cases:\n    __test__ = True\n    def test_it(self): m.f()",
    "from making import twice\n@twice\ndef works(): m.f()",
]


@pytest.mark.parametrize("test", GENERATED)
def test_tests_that_no_definition_shows(check, test):
    making = "import sys\ndef twice(f): sys._getframe(1).f_globals['test_' + f.__name__] = f\n"
    check(project("", test) | {"making.py": making})


def test_inherited_imported_and_conditional_tests_have_ids_that_pytest_accepts(check):
    files = {
        "tests/base.py": HEAD
        + "class Checks:\n    def test_shared(self): m.f()\n    def test_no(self): ...\n"
        "def test_imported(): m.f()\n",
        "tests/test_m.py": HEAD + "from base import Checks, test_imported\nclass TestA(Checks): ...\n"
        "class TestB(Checks):\n    class TestInner:\n        def test_in(self): m.f()\n"
        "class TestOff(Checks):\n    __test__ = False\nclass TestLess(Checks):\n    test_shared = None\n",
        "tests/test_skips.py": HEAD + "pytest.importorskip('not_installed')\ndef test_it(): m.f()\n",
        "tests/test_maybe.py": HEAD + "if not m:\n    def test_it(): m.f()\n",
        "tests/test_ignored.py": HEAD + "def test_it(): m.f()\n",
        "tests/conftest.py": "collect_ignore = ['test_ignored.py']\n",
    }
    project = check(M | files, left_out=["tests/test_m.py::TestA::test_no", "tests/test_ignored.py"])
    command = [sys.executable, "-m", "pytest", "-q", *project.affected()]
    assert (
        "4 failed, 1 skipped"
        in subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "pytest.ini",
            (
                "[pytest]\r\ntestpaths = spec\r\npython_files = *_spec.py\r\n"
                "python_functions = it_\r\nnorecursedirs = past\r\n"
            ),
        ),
        (
            "setup.cfg",
            (
                "[tool:pytest]\ntestpaths = spec\npython_files = *_spec.py\n"
                "python_functions = it_*\naddopts = --ignore=spec/past --ignore=spec/a_*.py\n"
            ),
        ),
        (
            "pyproject.toml",
            (
                '[tool.pytest.ini_options]\ntestpaths = ["spec"]\npython_files = ["*_spec.py"]\n'
                'python_functions = ["it_"]\nnorecursedirs = ["past"]\n'
            ),
        ),
    ],
)
def test_pytests_settings_name_the_tests(check, name, text):
    spec = HEAD + "def it_works(): m.f()\ndef it_is_other(): ...\ndef test_not(): m.f()\n"
    specs = dict.fromkeys(["spec/a_spec.py", "spec/past/b_spec.py", "spec/test_c.py", "d_spec.py"], spec)
    assert check(M | specs | {name: text}).affected() == {"spec/a_spec.py::it_works"}


@pytest.mark.parametrize("edit", [EDIT, ("doc.py", "      b", "    b"), ("guide.rst", "m.f()", "1")])
def test_doctests_are_code_and_so_is_their_indentation(check, edit):
    files = {
        "pytest.ini": "[pytest]\naddopts = --doctest-modules --doctest-glob=*.rst\n",
        "doc.py": 'def g():\n    """\n    >>> from m import f\n    >>> f() or g()\n    a\n      b\n    """\n'
        '    print("a\\n  b")\n',
        "guide.rst": ">>> import m\n>>> m.f()\n",
    }
    check(M | files, edit)


def test_a_file_that_is_no_longer_ignored(check):
    files = {
        "tests/db/conftest.py": "collect_ignore = ['test_m.py']",
        "tests/db/test_m.py": "def test_it(): 1 / 0",
    }
    check(files, ("tests/db/conftest.py", "'test_m.py'", ""))


def test_a_module_that_a_conftest_only_ignores_does_not_run_every_test(selects):
    files = project("slow = ['m.py']\ncollect_ignore = []\ncollect_ignore += slow", "def test_it(): m.f()")
    assert selects(files, EDIT) == {"tests/sub/test_m.py::test_it"}


COLLECTOR = """
import pytest
class Item(pytest.Item):
    def runtest(self): exec(self.path.read_text())
class File(pytest.File):
    def collect(self): yield Item.from_parent(self, name="run")
def pytest_collect_file(file_path, parent):
    return File.from_parent(parent, path=file_path) if file_path.suffix == ".md" else None
"""


@pytest.mark.parametrize("edit", [EDIT, ("cases/a.md", "m.f()", "m.g()")])
def test_a_folder_runs_for_the_files_that_its_conftest_collects(check, edit):
    check(M | {"cases/conftest.py": COLLECTOR, "cases/a.md": "import m; m.f()\n"}, edit)


def test_a_collector_at_the_top_selects_everything(selects):
    assert selects(M | {"conftest.py": COLLECTOR}, EDIT) == "all"


def test_a_path_with_a_bracket_is_run_through_its_folder(check):
    assert check(M | {"tests/db/test_[x].py": HEAD + "def test_it(): m.f()"}).affected() == {"tests/db"}


def test_unittest_as_the_runner(project_with):
    tests = (
        "import unittest, m\nclass C(unittest.TestCase):\n"
        "    def test_a(self): m.f()\n    def test_b(self): ...\n"
    )
    files = {"rag.toml": "[affected]\nrunner = 'unittest'", "tests/__init__.py": "", "tests/test_m.py": tests}
    edited = project_with(M | files).edit(*EDIT)
    assert edited.affected() == {"tests.test_m.C.test_a"}
    assert edited.run("affected", "HEAD", "--run").exit_code == 1


DJANGO = """
    --- manage.py
    import os, sys
    os.environ["DJANGO_SETTINGS_MODULE"] = "site_.settings"
    from django.core.management import execute_from_command_line
    execute_from_command_line(sys.argv)
    --- site_/__init__.py
    --- site_/settings.py
    SECRET_KEY = "test"
    INSTALLED_APPS = ["shop.apps.ShopConfig"]
    ROOT_URLCONF = "site_.urls"
    MIDDLEWARE = ["shop.middleware.stamp"]
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}
    TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
    --- site_/urls.py
    from django.urls import include, path
    urlpatterns = [path("", include("shop.urls"))]
    --- shop/__init__.py
    --- shop/apps.py
    from django.apps import AppConfig
    class ShopConfig(AppConfig):
        name = "shop"
        def ready(self):
            from . import signals
    --- shop/models.py
    from django.db import models
    class Order(models.Model):
        note = models.TextField()
    --- shop/signals.py
    from django.db.models.signals import pre_save
    from django.dispatch import receiver
    from .models import Order
    @receiver(pre_save, sender=Order)
    def annotate(instance, **_):
        instance.note = "old"
    --- shop/middleware.py
    def stamp(respond):
        return lambda request: (response := respond(request)).write("old") or response
    --- shop/urls.py
    from django.urls import path
    from . import views
    urlpatterns = [path("", views.home)]
    --- shop/views.py
    from django.shortcuts import render
    def home(request):
        return render(request, "shop/home.html", {"word": "old"})
    --- shop/templates/shop/home.html
    old {{ word }}
    --- shop/tests.py
    from django.test import SimpleTestCase, TestCase
    from shop.models import Order
    class Pages(SimpleTestCase):
        def test_home(self):
            self.assertNotContains(self.client.get("/"), "new")
        def test_plain(self): ...
    class Orders(TestCase):
        def test_save(self):
            self.assertEqual(Order.objects.create().note, "old")
"""


@pytest.mark.parametrize("path", ["views.py", "middleware.py", "templates/shop/home.html", "signals.py"])
def test_django_reaches_code_through_its_settings(repo, path):
    [test] = repo(DJANGO).edit(f"shop/{path}", "old", "new").json("affected", "HEAD")["tests"]
    assert test["id"] == "shop.tests"


def test_djangos_runner_runs_the_selection(repo, capfd):
    project = repo(DJANGO).edit("shop/signals.py", "old", "new")
    assert project.run("affected", "HEAD", "--run").exit_code == 1
    assert "Ran 3 tests" in capfd.readouterr().err


def test_addopts_may_override_a_setting(check):
    check("""
        --- pytest.ini
        [pytest]
        addopts = -o python_files=check_*.py
        --- m.py
        def rate(): return "old"
        --- tests/check_it.py
        import m
        def test_it(): assert m.rate() == "o" + "ld"
        --- tests/check_other.py
        def test_other(): ...
    """)


@pytest.mark.parametrize(
    ("between", "heir"),
    [
        ("from base import Checks as Other", "from between import Other"),
        ("from base import *\nclass Other(Checks): ...", "from between import Other"),
        ("from base import *", "from between import *\nOther = Checks"),
        ("import base as z", "from between import z\nOther = z.Checks"),
        ("import base as z", "from between import z\nclass Other(z.Checks): ..."),
        (
            "import base\ndef make():\n    class C(base.Checks): ...\n    return C",
            "import between\nOther = between.make()",
        ),
    ],
)
def test_an_edited_test_method_runs_in_its_distant_heirs(check, between, heir):
    files = {
        "tests/base.py": "class Checks:\n    def test_shared(self): assert 'old' == 'o' + 'ld'\n",
        "tests/between.py": f"{between}\n",
        "tests/test_m.py": f"{heir}\n{FIRST}class TestIt(Other): ...\n",
    }
    check(files)


def test_an_inherited_test_is_no_part_of_the_package_around_it(check):
    files = {
        "tests/shop/__init__.py": "",
        "tests/shop/base.py": "class Checks:\n    def test_shared(self): assert 'old' == 'o' + 'ld'\n",
        "tests/test_m.py": f"import shop.base\n{FIRST}class TestIt(shop.base.Checks): ...\n"
        "def test_other(): str(shop)\n",
    }
    check(files, left_out=["tests/test_m.py::test_other"])
