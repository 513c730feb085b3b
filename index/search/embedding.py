"""The model2vec model: the one inside the package, or the one that the user's RAG_MODEL names."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

import msgspec

from gitrag.index.errors import RagError
from gitrag.index.search.pools import TOKENIZERS, without_threads

if TYPE_CHECKING:
    import model2vec
    from model2vec_rs import StaticModel

    from gitrag.index.search.numeric import Floats, Vectors

BUILT_IN = Path(__file__).parent / "model"
BUILT_IN_ID = "06f959281639b7fe1a12168d"  # its checksums, so that no command need read it to know them
# Of a model, as model2vec or Sentence Transformers saves it.
_FILES = ("config*.json", "tokenizer.json", "model.safetensors", "0_StaticEmbedding/*")
_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+")
_PLAIN_WORD = re.compile("[a-z0-9]{0,80}")
_NARROWED_CALLS, _NARROWED_WORDS = 4, 4000
# They need no normalizer, whose tables are slow to build, and hold no punctuation or special token.
_FOR_PLAIN_WORDS: dict[str, Any] = {
    "normalizer": None,
    "pre_tokenizer": {"type": "WhitespaceSplit"},
    "added_tokens": [],
}
_calls = count()


def model_folder(variable: str, name: str, patterns: tuple[str, ...]) -> Path:
    """The folder that a user's setting names. A model on the hub is downloaded the first time only."""
    # A bare `owner/name` is never a folder: the repository in the current directory could supply it.
    if _HUB_ID.fullmatch(name):
        return _downloaded(variable, name, patterns)
    folder = Path(name).expanduser()
    if not folder.is_dir():
        raise RagError(f"{variable} is {name!r}. Set it to a model's folder, or to a hub id (owner/name).")
    return folder.resolve()


@cache
def _downloaded(variable: str, name: str, patterns: tuple[str, ...]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    try:
        with suppress(LocalEntryNotFoundError):
            return Path(snapshot_download(name, allow_patterns=list(patterns), local_files_only=True))
        return Path(snapshot_download(name, allow_patterns=list(patterns)))
    except Exception as error:  # the hub's client raises the errors of several libraries
        cause = re.split(r"\n|\. ", str(error).strip())[0].rstrip(".")
        raise RagError(
            f"Cannot download the model {name}: {cause}. "
            f"Check the network, or set {variable} to a folder (./{name} for a relative one)."
        ) from error


def chosen_model() -> Path:
    name = os.environ.get("RAG_MODEL")
    return model_folder("RAG_MODEL", name, _FILES) if name else BUILT_IN


def model_id(folder: Path) -> str:
    """Changes with the model's contents, and not with its place."""
    if folder == BUILT_IN:
        return BUILT_IN_ID
    files = [file for pattern in _FILES for file in sorted(folder.glob(pattern))]
    return _checksum(tuple((file, file.stat().st_size, file.stat().st_mtime_ns) for file in files))


@cache
def _checksum(stamped_files: tuple[tuple[Path, int, int], ...]) -> str:
    return "".join(f"{crc32(file.read_bytes()):08x}" for file, _, _ in stamped_files)


@cache
def _built_in() -> "StaticModel":
    # model2vec's own backend, since the Python wrapper adds half a second to every command.
    from model2vec_rs import StaticModel

    return StaticModel.from_pretrained(BUILT_IN, normalize=False, max_length=None)


@cache
def _users_model(folder: Path, _identity: str) -> "model2vec.StaticModel":
    import model2vec

    try:
        return model2vec.StaticModel.from_pretrained(folder, normalize=False, max_length=None)
    except Exception as error:  # safetensors and tokenizers raise plain exceptions
        cause = str(error).partition("\n")[0].rstrip(".")  # a Rust backtrace may follow
        raise RagError(f"{folder} is not a model2vec model: {cause}. Correct or unset RAG_MODEL.") from None


@cache
def _built_in_parts() -> tuple[dict[str, Any], Any, Any]:
    """Its tokenizer, its table and its weights. The table stays on disk, and is read by slices."""
    from safetensors import safe_open

    with safe_open(BUILT_IN / "model.safetensors", "np") as file:
        table, weights = file.get_slice("embeddings"), file.get_tensor("weights")
    return msgspec.json.decode((BUILT_IN / "tokenizer.json").read_bytes()), table, weights


def _narrowed(words: set[str]) -> "StaticModel":
    """The built-in model with only the tokens that these plain ASCII words can use. It loads far sooner."""
    from model2vec_rs import StaticModel

    from gitrag.index.search.numeric import np

    tokenizer, table, weights = _built_in_parts()
    vocabulary: dict[str, int] = tokenizer["model"]["vocab"]
    pieces = set(words)
    for word in words.difference(vocabulary):
        ends = range(1, len(word) + 1)
        pieces.update(word[:end] for end in ends)
        pieces.update("##" + word[start:end] for start in ends for end in ends[start:])
    tokens = ["[PAD]", "[UNK]", *sorted(filter(vocabulary.__contains__, pieces))]
    rows = [vocabulary[token] for token in tokens]
    model = tokenizer["model"] | {"vocab": {token: place for place, token in enumerate(tokens)}}
    described = msgspec.json.encode(tokenizer | _FOR_PLAIN_WORDS | {"model": model}).decode()
    vectors = np.concatenate([table[row : row + 1] for row in rows])
    return StaticModel.from_arrays(described, vectors, weights=weights[rows], max_length=None)


def _model_for(folder: Path, identity: str, texts: Sequence[str]) -> "StaticModel | model2vec.StaticModel":
    if folder != BUILT_IN:
        return _users_model(folder, identity or model_id(folder))
    # A query or one edited file does not repay loading the whole model.
    if next(_calls) < _NARROWED_CALLS:
        words = set(" ".join(texts).split(" "))
        if len(words) < _NARROWED_WORDS and all(map(_PLAIN_WORD.fullmatch, words)):
            return _narrowed(words)
    return _built_in()


def prepare() -> None:
    """Load what any text needs."""
    import_module("model2vec_rs")
    _built_in_parts()


def encoded(folder: Path, texts: Sequence[str], identity: str = "") -> "Floats":
    """The mean of the token vectors of each text of plain words."""
    from gitrag.index.search.numeric import np

    model = _model_for(folder, identity, texts)
    with without_threads(*TOKENIZERS):
        rows = [model.encode(text) for text in texts]
    return np.array(rows, np.float32).reshape(len(texts), model.dim)


def quantised(rows: "Floats", levels: int = 127) -> "Vectors":
    """Each row scaled so that its largest component is `levels`."""
    from gitrag.index.search.numeric import np

    largest = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9)
    vectors: Vectors = np.rint(rows * (levels / largest)).astype(np.int8)
    return vectors


def embed(folder: Path, texts: Sequence[str], levels: int = 127, identity: str = "") -> "Vectors":
    return quantised(encoded(folder, texts, identity), levels)
