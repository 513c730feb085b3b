"""Which files hold a word, without reading any.

Each file has the checksums of its words stored, and each block of files those of them all. So only the
blocks that have a word are searched file by file.
"""

import re
import string
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from zlib import crc32

from gitrag.index.languages.table import PDF
from gitrag.index.snapshots.snapshot import Snapshot, screen_version
from gitrag.index.store.blocks import Block, Summaries, paths_in
from gitrag.index.store.versions import code_version

_LETTERS = (string.ascii_letters + string.digits + "_").encode()
_ONLY_LETTERS = bytes(byte if byte in _LETTERS else ord(" ") for byte in range(256))
_Vocabulary = bytes  # the checksums of some words, sorted, as uint32


def whole_word(name: str) -> re.Pattern[str]:
    """Matches a name where it is no part of a longer one."""
    escaped = re.escape(name)
    return re.compile(rf"{escaped}(?!\w)(?<!\w{escaped})")  # a literal start is searched fastest


def _checksums(data: bytes) -> Iterator[int]:
    return map(crc32, set(data.translate(_ONLY_LETTERS).split()))


def _vocabulary(checksums: Iterable[int]) -> _Vocabulary:
    return array("I", sorted(checksums)).tobytes()


def _of_files(snapshot: Snapshot, blocks: list[Block]) -> list[dict[str, _Vocabulary]]:
    def compute(blocks: list[Block]) -> Iterator[dict[str, _Vocabulary]]:
        paths = [path for path in paths_in(blocks) if not path.lower().endswith(PDF.suffixes)]
        sources = {source.path: source for source in snapshot.screen(paths).sources}
        for block in blocks:
            readable = filter(sources.__contains__, block.paths)
            yield {path: _vocabulary(_checksums(snapshot.unmasked(sources[path]))) for path in readable}

    name = f"words of files {code_version(__file__)}{screen_version()}"
    return Summaries(snapshot.store, name, dict[str, _Vocabulary], snapshot.config).of(blocks, compute)


def _of_blocks(snapshot: Snapshot) -> list[_Vocabulary]:
    def compute(blocks: list[Block]) -> Iterator[_Vocabulary]:
        for files in _of_files(snapshot, blocks):
            yield _vocabulary(set(array("I", b"".join(files.values()))))

    name = f"words {code_version(__file__)}{screen_version()}"
    return snapshot.remember(
        name, lambda: Summaries(snapshot.store, name, bytes, snapshot.config).of(snapshot.blocks, compute)
    )


def files_with(snapshot: Snapshot, names: Iterable[str], wanted: Callable[[str], bool] = bool) -> list[str]:
    """The readable files that may hold any of these names. None that holds one is left out.

    Of `café` or `to-do`, the parts in ASCII letters are looked for.
    """
    sought = [list(_checksums(name.encode())) for name in names]
    blocks, present = [], []
    for block, vocabulary in zip(snapshot.blocks, _of_blocks(snapshot) if sought else (), strict=False):
        if held := list(_held(vocabulary, sought)):
            blocks.append(block)
            present.append(held)
    return [
        path
        for files, held in zip(_of_files(snapshot, blocks), present, strict=True)
        for path, vocabulary in files.items()
        if next(_held(vocabulary, held), None) is not None and wanted(path)
    ]


def _held(vocabulary: _Vocabulary, names: list[list[int]]) -> Iterator[list[int]]:
    """The names, each as the checksums of its parts, whose parts are all in a vocabulary."""
    ordered = memoryview(vocabulary).cast("I")
    return (name for name in names if all(_holds(ordered, part) for part in name))


def _holds(ordered: Sequence[int], checksum: int) -> bool:
    position = bisect_left(ordered, checksum)
    return position < len(ordered) and ordered[position] == checksum
