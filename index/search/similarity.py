"""Cosines, by usearch. Loading it is slow, so import this only to search."""

import ctypes
import sys
from contextlib import suppress

from gitrag.index.search.numeric import Floats, Vectors, np

if sys.platform == "linux":
    # usearch carries its own C++ library and exports the symbols of its locales. Unless the system's
    # come first, a library that is loaded later mixes the two: importing ONNX Runtime then crashes.
    with suppress(OSError):
        ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL)

# What `usearch.index.search` calls. Importing that module would add a tenth to a search.
from usearch.compiled import MetricKind, exact_search


def cosines_to(query: Vectors, vectors: Vectors) -> Floats:
    # Each row asks for its nearest of one: that gives every distance in order, with nothing to sort.
    _, distances, *_ = exact_search(query, vectors, 1, metric_kind=MetricKind.Cos, threads=1)
    cosines: Floats = (1 - distances.ravel()).astype(np.float64)
    return cosines
