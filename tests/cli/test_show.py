FILES = {"shop.py": "class Cart:\n    pass\n\n\ndef total():\n    return 1\n"}


def test_several_symbols_come_with_their_own_notes(repo):
    project = repo(FILES)
    project.json("note", "add", "total", "In cents")
    shown = project.json("show", "Cart", "total", "shop.py:1-1")
    assert (shown["path"], shown["start"], shown["end"]) == ("shop.py", 1, 2)
    assert [(other["start"], other["end"]) for other in shown["others"]] == [(5, 6), (1, 1)]
    text = project.run("show", "Cart", "total").stdout
    assert text.index("shop.py:5-6") < text.index("In cents") < text.index("def total")
    assert project.json("show", "Cart")["notes"] == []
    assert "'nope'" in project.error("show", "total", "nope")


def test_a_very_long_class_is_outlined_and_its_range_shows_all(repo):
    methods = "".join(f"    def step{n}(self):\n        return {n}\n" for n in range(200))
    nested = "def main():\n" + methods
    project = repo({"shop.py": f'class Till:\n    """Rings up."""\n{methods}{nested}'})
    lines = project.run("show", "Till").stdout.splitlines()
    assert lines[:3] == ["shop.py:1-402", "class Till:", '    """Rings up."""']
    assert lines[4].endswith("as shop.py:1-402")
    assert (len(lines), lines[-1]) == (205, "Till.step199  method  401-402")
    shown = project.json("show", "Till")
    assert shown["text"].endswith("return 199")
    assert shown["outline"][0] == {"name": "Till.step0", "kind": "method", "start": 3, "end": 4}
    for whole in ("shop.py:1-402", "shop.py", "main"):
        assert "return 199" in project.run("show", whole).stdout
