"""Selecting from a recording: files, dependencies, tests that come and go, order, and age."""

import subprocess
import zlib

import msgspec
import pytest

pytestmark = pytest.mark.usefixtures("plain_pytest")

SHOP = """
    --- pytest.ini
    [pytest]
    pythonpath = .
    --- requirements.txt
    jinja2==3.0
    pyyaml==6.0
    ruff==0.1
    --- shop/__init__.py
    --- shop/prices.py
    def net(): return 1
    def gross(): return net() + 1
    def choose(side): return net() if side == 1 else gross() if side == 2 else None
    def unused(): return 3
    --- shop/pages.py
    import os, pathlib, jinja2
    PAGES = jinja2.Environment(loader=jinja2.FileSystemLoader("shop/templates"))
    class Item:
        def label(self): return "label"
    def page(name): return PAGES.get_template(name).render(item=Item())
    def data(name): return pathlib.Path("shop/data", name + ".txt").read_text()
    def plugins(): return os.listdir("shop/plugins")
    def has_logo(): return os.path.exists("shop/static/" + "lo" + "go.png")
    --- shop/templates/base.html
    {% block body %}{% endblock %}
    --- shop/templates/cart.html
    {% extends "base.html" %}{% block body %}{{ item.badge }}{% endblock %}
    --- shop/templates/help.html
    help
    --- shop/templates/unused.html
    --- shop/data/a.txt
    --- shop/data/b.txt
    --- shop/plugins/one.py
    --- tests/conftest.py
    import pytest
    from shop import prices
    @pytest.fixture(scope="module")
    def catalogue(): return prices.gross()
    --- tests/test_prices.py
    from shop import prices
    def test_net(): prices.choose(1)
    def test_gross(): prices.choose(2)
    def test_neither(): prices.choose(0)
    --- tests/test_shared.py
    def test_first(catalogue): ...
    def test_second(catalogue): ...
    def test_alone(): str("/shop/")
    class Base:
        def test_inherited(self): ...
    class TestHeir(Base): ...
    --- tests/test_pages.py
    from shop import pages
    def test_cart_1(): pages.page("cart.html")
    def test_cart_2(): pages.page("cart.html")
    def test_cart_3(): pages.page("cart.html")
    def test_help(): pages.page("help.html")
    def test_a(): pages.data("a")
    def test_b(): pages.data("b")
    def test_plugins(): pages.plugins()
    def test_logo(): pages.has_logo()
    def test_yaml():
        import yaml
        yaml.safe_load("1")
"""


def names(project, base="HEAD", *options):
    selected = project.affected(base, *options)
    return (
        selected
        if selected == "all"
        else {test.rpartition("::")[2].replace("test_", "") for test in selected}
    )


def after(project, path, old, new):
    """The tests that one edit selects. With no `old`, the file is new."""
    selected = names(project.write({path: new}) if old is None else project.edit(path, old, new))
    project.git("checkout", "-q", ".")
    project.git("clean", "-qfd")
    return selected


def test_files_dependencies_and_tests(repo):
    shop, carts = repo(SHOP).record(), {"cart_1", "cart_2", "cart_3"}
    assert after(shop, "shop/prices.py", "+ 1", "+ 2") == {"gross", "first", "second"}
    assert len(after(shop, "shop/prices.py", "return 3", "return 4")) == 1  # to show that it can be imported
    assert after(shop, "shop/prices.py", "return 3", "return 3  # three") == set()

    assert after(shop, "shop/templates/base.html", "{%", " {%") == carts
    assert after(shop, "shop/templates/unused.html", "", "new") == set()
    assert after(shop, "shop/pages.py", "    def label", "    badge = 1\n    def label") == carts
    assert after(shop, "shop/data/a.txt", "", "new") == {"a"}
    assert after(shop, "shop/plugins/two.py", None, "") == {"plugins"}
    assert after(shop, "shop/static/logo.png", None, "") == {"logo"}
    assert after(shop, "shop/icons/cart.svg", None, "") == set()
    assert after(shop, "schema.sql", None, "") == "all"  # something may load it before the tests start

    assert after(shop, "requirements.txt", "6.0", "6.1") == {"yaml"}
    assert after(shop, "requirements.txt", "3.0", "3.1") == {*carts, "help"}
    assert after(shop, "requirements.txt", "0.1", "0.2") == set()
    assert after(shop, "pytest.ini", "= .", "= . src") == "all"

    assert after(shop, "tests/test_prices.py", "def test_net", "def test_more(): ...\ndef test_net") == {
        "more"
    }
    assert after(shop, "tests/test_prices.py", "test_net", "test_renamed") == {"renamed"}
    assert after(shop, "tests/test_shared.py", "test_inherited", "test_other") == {"TestHeir"}
    assert after(shop, "tests/test_new.py", None, "def test_it(): ...") == {"tests/new.py"}
    hides = "import pytest\n@pytest.fixture\ndef catalogue(): ...\ndef test_first"
    assert after(shop, "tests/test_shared.py", "def test_first", hides) == {"first", "second"}
    for_all = "@pytest.fixture(autouse=True)\ndef clock(): ...\n@pytest.fixture("
    assert after(shop, "tests/conftest.py", "@pytest.fixture(", for_all) == "all"


def test_the_answer_says_what_it_saves_and_why(repo):
    shop = repo(SHOP).record().edit("shop/prices.py", "+ 1", "+ 2")
    shop.edit("tests/test_pages.py", 'data("b")', 'data("a")')
    answer = shop.json("affected", "HEAD")
    assert [test["id"] for test in answer["tests"]][:2] == [
        "tests/test_pages.py::test_b",
        "tests/test_prices.py::test_gross",
    ]
    assert (answer["outcome"], answer["selected"], answer["total"]) == ("some", 4, 16)
    assert "4 of 16 tests (25%), about " in shop.run("affected", "HEAD").stderr
    why = shop.json("affected", "HEAD", "--why", "tests/test_shared.py::test_second")["why"]
    assert why["reason"] == "ran shop/prices.py::gross"
    assert [link["id"] for link in why["chain"]] == [
        "shop/prices.py::gross",
        "tests/test_shared.py::test_second",
    ]
    assert (
        "recording"
        in shop.json("affected", "HEAD", "--why", "tests/test_prices.py::test_net")["why"]["reason"]
    )

    quick = shop.run("affected", "HEAD", "--budget", "0.001%")
    assert quick.stdout == "tests/test_pages.py::test_b\n"
    assert "The budget leaves out 3 affected tests" in quick.stderr
    assert "needs a recording" in shop.error("affected", "HEAD", "--budget", "2m", "--no-recording")

    shop.edit("shop/prices.py", "return 3", "return fresh()\ndef fresh(): ...\ndef called(): ...")
    shop.edit("shop/prices.py", "+ 2", "+ called()")
    assert shop.json("affected", "HEAD")["untested"] == ["shop/prices.py::unused", "shop/prices.py::fresh"]


def test_a_recording_of_another_commit_is_less_sharp_and_no_less_safe(repo):
    shop = repo(SHOP).record()
    shop.edit("tests/test_prices.py", "choose(0)", "choose(2)")
    shop.edit("tests/test_pages.py", 'data("b")', 'data("a")').commit()
    assert after(shop, "shop/prices.py", "+ 1", "+ 2") == {"gross", "neither", "first", "second"}

    # One that is newer than the base still tells which tests the diff concerns.
    shop.edit("shop/prices.py", "+ 1", "+ 2").commit()
    assert names(shop.record(), "HEAD~") == {"gross", "neither", "first", "second"}


def test_what_was_not_seen_whole_always_runs(repo):
    project = repo("""
        --- m.py
        def f(): return 1
        --- README.md
        --- test_m.py
        import subprocess, pytest, m
        def test_runs(): m.f()
        def test_other(): ...
        def test_fails(): assert 0
        def test_skips(): pytest.skip()
        def test_program(): subprocess.run(["git", "status"])
        @pytest.mark.parametrize("n", ["kept", "dropped"])
        def test_cases(n): ...
        --- test_order.py
        STATE = []
        def test_sets(): STATE.append(1)
        def test_needs(): assert STATE
        --- test_optional.py
        import pytest
        pytest.importorskip("not_installed")
        def test_it(): ...
    """)
    result = project.run("record", "--", "-k", "not dropped")
    assert result.exit_code == 1
    assert "test_order.py::test_needs fails in reverse order" in result.stderr
    unsure = {"fails", "skips", "program", "cases", "order.py", "optional.py"}
    assert after(project, "m.py", "1", "2") == {"runs", *unsure}
    assert after(project, "README.md", "", "Read me") == {"program"}


def test_a_name_that_a_module_makes_once_on_demand(repo):
    uses = "".join(f"def test_{number}():\n    from m import made\n" for number in range(3))
    module = "def make(): return 1\ndef __getattr__(name): return globals().setdefault(name, make())\n"
    project = repo({"m.py": "__path__ = []\n" + module, "test_m.py": f"{uses}def test_other(): ...\n"})
    assert after(project.record(), "m.py", "1", "2") == {"0", "1", "2"}


def test_code_that_was_loaded_from_elsewhere_is_not_ruled_out(repo, tmp_path):
    project = repo({"lib/m.py": "def f(): return 1\n", "lib/test_m.py": "import m\ndef test_f(): m.f()\n"})
    project.write({"lib/test_other.py": "def test_other(): ...\n"}).commit()
    (tmp_path / "installed").mkdir()
    (tmp_path / "installed" / "m.py").write_text("def f(): return 0\n")
    project.record("--", "-o", f"pythonpath={tmp_path / 'installed'}", "--import-mode=importlib")
    assert project.edit("lib/m.py", "1", "2").affected() == {"lib/test_m.py::test_f"}


def test_a_recording_that_does_not_fit_is_reported_and_made_again(repo):
    shop = repo(SHOP).record()
    ref = shop.git("for-each-ref", "--format=%(refname)", "refs/rag/recordings")
    stored = subprocess.check_output(["git", "show", f"{ref}:recording"], cwd=shop.root)
    fields = msgspec.msgpack.decode(zlib.decompress(stored))
    for data, reason in (
        (fields | {"environment": "cpython-2.7-win32"}, "is for cpython-2.7-win32"),
        (fields | {"environment": "../../heads/main"}, "is damaged"),
        (fields | {"tests": fields["tests"][::-1]}, "is damaged"),
        (fields | {"tests": [["tests/test_prices.py::a\n--option"]]}, "is damaged"),
        (stored[:50], "is damaged"),
        ({"format": 1, "tests": ["a"]}, "was made by an older rag"),
    ):
        content = data if isinstance(data, bytes) else zlib.compress(msgspec.msgpack.encode(data))
        shop.git("update-ref", ref, shop.write({"recording": content}).commit())
        shop.git("reset", "-q", "--hard", "HEAD~")
        answer = shop.edit("shop/prices.py", "+ 1", "+ 2").json("affected", "HEAD")
        assert answer["recordings"] == []
        assert reason in answer["widenings"][0]
        assert answer["selected"] > 3
        shop.git("checkout", ".")
    assert "older rag. Recording anew" in shop.run("record").stderr
    assert after(shop, "shop/prices.py", "+ 1", "+ 2") == {"gross", "first", "second"}


def test_a_class_that_every_test_holds_still_selects_an_import_that_reads_its_attribute(repo):
    project = repo("""
        --- pytest.ini
        [pytest]
        pythonpath = .
        --- m.py
        class Limits:
            most = 1
        def start(): return Limits()
        --- conftest.py
        import m
        def pytest_configure(): m.start()
        --- relay.py
        from m import Limits
        LIMITS = Limits
        --- reader.py
        from relay import LIMITS
        MOST = 1 / LIMITS.most
        --- test_reader.py
        import reader, time
        def test_imports(): time.sleep(0.3)
        --- test_other.py
        import time
        def test_quickest(): ...
        def test_spared(): time.sleep(0.3)
    """).record()
    selected = project.edit("m.py", "most = 1", "most = 0").affected()
    assert "test_reader.py::test_imports" in selected and "test_other.py::test_spared" not in selected
