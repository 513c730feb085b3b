"""The evidence that a chunk answers a query. Each signal runs from 0 to about 1, whatever the query."""

from functools import lru_cache
from math import log

from gitrag.index.search.catalogue import stem_of
from gitrag.index.search.corpus import Corpus
from gitrag.index.search.embedding import chosen_model, encoded, quantised
from gitrag.index.search.layers import COUNT, NAMED
from gitrag.index.search.numeric import Floats, np
from gitrag.index.search.query import Query
from gitrag.index.search.scope import CLASSES
from gitrag.index.search.terms import terms_of, tokens_of, words_of

Signals = dict[str, Floats]  # a value for each chunk
_SHARPNESS = 20
_FREQUENT = 8  # uses of a word in one file, at which it counts half


def rarity(holders: int, total: int) -> float:
    return log(1 + (total - holders + 0.5) / (holders + 0.5))


def saturated(counts: Floats, relative_lengths: Floats, k1: float, b: float) -> Floats:
    """BM25's factor for a term's frequency, scaled to stay below 1."""
    return counts / (counts + k1 * (1 - b + b * relative_lengths))


def lexical_signals(corpus: Corpus, query: Query) -> Signals:
    row_total, blob_total = int(corpus.live_rows.sum()), int(corpus.live_blobs.sum())
    tokens = max(int(corpus.row_lengths[corpus.live_rows].sum()), 1)
    text, name, coverage = np.zeros((3, len(corpus.live_rows)))
    whole, present, frequent = np.zeros((3, len(corpus.live_blobs)))
    path = np.zeros(len(corpus.paths))
    row_ideal = blob_ideal = 1e-9
    for term in query.terms:
        rows, marks = corpus.postings(term)
        counts = (marks & COUNT).astype(np.float64)
        weight = rarity(len(rows), row_total)
        row_ideal += weight
        text[rows] += weight * saturated(counts, corpus.row_lengths[rows] * (row_total / tokens), 1.2, 0.6)
        name[rows[marks & NAMED > 0]] += weight
        coverage[rows] += weight

        totals = np.bincount(corpus.blob_of_row[rows], counts, len(whole)).astype(np.float64)
        blobs = totals.nonzero()[0]
        weight = rarity(len(blobs), blob_total)
        blob_ideal += weight
        lengths = corpus.blob_lengths[blobs] * (blob_total / tokens)
        whole[blobs] += weight * saturated(totals[blobs], lengths, 2.0, 0.6)
        present[blobs] += weight
        frequent[blobs] += weight * totals[blobs] / (totals[blobs] + _FREQUENT)
        files, in_name = corpus.path_postings(term)
        path[files] += weight * (0.5 + 0.5 * in_name)
    rows, files = corpus.row_of_chunk, corpus.file_of_chunk
    # BM25 and the mean vector both favour a narrow file over the large one that does the work.
    size = np.minimum(np.log1p(corpus.blob_lengths * (blob_total / tokens)) / 3, 1)
    return {
        "text": text[rows] / row_ideal,
        "name": name[rows] / row_ideal,
        "coverage": coverage[rows] / row_ideal,
        "file": whole[corpus.blob_of_file][files] / blob_ideal,
        "peak": corpus.best_of_file(coverage[rows])[files] / row_ideal,
        "path": path[files] / blob_ideal,
        "spelled": _spelled(corpus, query)[files],
        "central": (size * frequent)[corpus.blob_of_file][files] / blob_ideal,
        "present": present[corpus.blob_of_file][files] / blob_ideal,
        **_definitions(corpus, query),
    }


def _spelled(corpus: Corpus, query: Query) -> Floats:
    """For each file: 1 if the query has the several words of its name in a row, 0.3 if it has them at all."""
    spelled, asked = np.zeros(len(corpus.paths)), _word_terms(query.words)
    postings = map(corpus.path_postings, query.terms)
    for file in {file for files, in_name in postings for file in files[in_name > 0].tolist()}:
        name = _word_terms(stem_of(corpus.paths[file]))
        if name and set(name) <= set(query.terms):
            in_a_row = any(asked[at : at + len(name)] == name for at in range(len(asked)))
            spelled[file] = 1 if in_a_row and len(name) > 1 else 0.3
    return spelled


@lru_cache(20_000)
def _word_terms(text: str) -> list[int]:
    """One term for each word, in order."""
    return terms_of(tokens_of(words_of(tokens_of(text))))


def _definitions(corpus: Corpus, query: Query) -> Signals:
    """How much of what the query names a chunk defines, and how much its file does."""
    here, in_blob = np.zeros(len(corpus.live_rows)), np.zeros(len(corpus.live_blobs))
    total = int(corpus.live_blobs.sum())
    ideal = 1e-9
    for term, code_like in query.names.items():
        rows, claims = corpus.postings(term)
        weight = 1.0 if code_like or query.is_name else 0.25
        ideal += 1.0
        strongest = np.zeros(len(in_blob))
        np.maximum.at(strongest, corpus.blob_of_row[rows], claims)
        weight *= rarity(int(np.count_nonzero(strongest)), total) / rarity(1, max(total, 1))
        here[rows] += weight * claims / 4
        in_blob += weight * strongest / 4
    return {
        "definition": here[corpus.row_of_chunk] / ideal,
        "definitions": in_blob[corpus.blob_of_file][corpus.file_of_chunk] / ideal,
    }


def exact_definitions(corpus: Corpus, query: Query) -> Floats:
    """For a query that is one name: from 0.8 to 1 for each chunk that defines it, and 0 for the others.

    Of equal definitions, such as the parts of a partial class, the one in a file of that name leads.
    """
    for term, code_like in query.names.items() if query.is_name else ():
        rows, claims = corpus.postings(term)
        claim = np.bincount(rows, claims, len(corpus.live_rows))[corpus.row_of_chunk]
        if not code_like:
            # A plain word may be a topic. A field or a test's helper of that name is no answer to it.
            claim = claim * (claim > 2) * (corpus.classes[corpus.file_of_chunk] == CLASSES.index("code"))
        if claim.any():
            exact = np.where(claim > 0, 0.75 + np.minimum(claim, 4) / 20, 0)
            for chunk in claim.nonzero()[0]:
                if _word_terms(stem_of(corpus.paths[corpus.file_of_chunk[chunk]])) == _word_terms(
                    query.words
                ):
                    exact[chunk] += 0.05
            return exact
    return np.zeros(len(corpus.row_of_chunk))


def vector_signals(corpus: Corpus, query: Query) -> Signals:
    vectors = encoded(chosen_model(), [query.words, *query.telling])
    if not vectors[1:].any():
        return dict.fromkeys(("vector", "topic", "gist", "place"), np.zeros(len(corpus.row_of_chunk)))
    # The model knows which words are rare in general, but not which are everywhere in this repository.
    weights = np.sqrt([_word_rarity(corpus, word) for word in query.telling])
    pointed = quantised((weights[:, None] * vectors[1:]).sum(axis=0, keepdims=True))
    cosines, plain = corpus.cosines(pointed, quantised(vectors[:1]))
    sizes = np.maximum(corpus.chunk_counts, 1)
    # A soft maximum: several close chunks say more of a file than one, and a long file has more chances.
    mass = np.bincount(corpus.file_of_chunk, np.exp(_SHARPNESS * cosines.clip(0)), len(corpus.paths))
    of_file = {
        "topic": np.log(np.maximum(mass / np.sqrt(sizes), 1)) / _SHARPNESS,
        # The mean of many chunks is vaguer than that of a few, so its closeness means more.
        "gist": corpus.file_cosines(cosines) * (0.71 + 0.057 * np.log(sizes)),
        "place": corpus.path_cosines(pointed),
    }
    signals = {name: values.clip(0, 1)[corpus.file_of_chunk] for name, values in of_file.items()}
    return {"vector": plain.clip(0)} | signals


def _word_rarity(corpus: Corpus, word: str) -> float:
    terms = terms_of(tokens_of(word))[-1:]
    holders = sum(np.count_nonzero(np.bincount(corpus.blob_of_row[corpus.postings(t)[0]])) for t in terms)
    return rarity(int(holders), int(corpus.live_blobs.sum()))


def known_share(corpus: Corpus, query: Query) -> float:
    """The share of the query's terms that the snapshot has anywhere."""
    known = [len(corpus.postings(term)[0]) or len(corpus.path_postings(term)[0]) for term in query.terms]
    return sum(map(bool, known)) / max(len(known), 1)
