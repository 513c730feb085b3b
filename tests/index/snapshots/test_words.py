"""Finding the files that hold a word."""

from gitrag.index.git.repository import Repository
from gitrag.index.snapshots.words import files_with
from gitrag.index.snapshots.workspace import Workspace

FILES = {f"notes/{number:03}.txt": f"word{number} common\n" for number in range(450)} | {
    "a.py": "zebra = 1\n",
    "b.py": "zebras = zebra_crossing = 2\n",
    "c.md": "A to-do, in a café.\n",
    ".env": "zebra=1\n",
}


def holders(project, *names):
    return files_with(Workspace(project.root).snapshot(), names)


def test_whole_words_are_found_in_readable_files(repo):
    project = repo(FILES)
    assert holders(project, "zebra") == ["a.py"]
    assert holders(project, "word449", "zebras", "word7") == ["b.py", "notes/007.txt", "notes/449.txt"]
    assert holders(project, "to-do") == holders(project, "café") == ["c.md"]
    assert holders(project, "zebra-common") == holders(project) == []
    project.write({"a.py": "horse = 1\n", "notes/300.txt": "zebra\n"})
    assert holders(project, "zebra") == ["notes/300.txt"]


def test_another_word_is_found_without_reading_a_file(repo, monkeypatch):
    project = repo(FILES)
    holders(project, "zebra")
    monkeypatch.delattr(Repository, "read")
    assert holders(project, "word5") == ["notes/005.txt"]
