"""Every way to read one large class, the neighbourhoods of a cycle: python benchmarks/readers.py [VERTICES]

Prints each reader's time, and how many times as long that is as building the class from a NumPy array. The exit status
is 1 if a reader gives another class.
"""

import gzip
import json
import sys
import tempfile
import time
from itertools import chain
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy import io, sparse

from dimsolve import HypothesisClass, catalog, load


def in_memory(graph, array):
    n, words = len(array), [bytes(row + ord("0")).decode() for row in array]
    records = [(u, v, 1) for u in graph for v in graph[u]]
    rows, matrix = array.tolist(), sparse.csr_array(array)
    masks = [sum(1 << v for v in graph[u]) for u in graph]
    yield "a NumPy array", lambda: HypothesisClass(array)
    yield "`catalog.neighbourhoods`", lambda: catalog.neighbourhoods(graph)
    yield "`from_graph`", lambda: HypothesisClass.from_graph(graph)
    yield "`from_sets`", lambda: HypothesisClass.from_sets([set(graph[v]) for v in graph])
    yield "`from_records`", lambda: HypothesisClass.from_records(records, missing=0)
    yield "`from_bitstrings`", lambda: HypothesisClass.from_bitstrings(words)
    yield "`from_masks`", lambda: HypothesisClass.from_masks(masks, n)
    yield "`from_indicator`", lambda: HypothesisClass.from_indicator(np.stack([array == 0, array == 1], 2))
    yield "a sparse matrix", lambda: HypothesisClass(matrix)
    yield "a DataFrame", lambda: HypothesisClass(pd.DataFrame(array))
    yield "lists", lambda: HypothesisClass(rows)


def in_files(graph, array, folder):
    def file(name, lines=None, **options):
        if lines is not None:
            (folder / name).write_text("".join(f"{line}\n" for line in lines))
        return lambda: load(folder / name, **options)

    n, words = len(array), [bytes(row + ord("0")).decode() for row in array]
    edges = [f"{u + 1} {v + 1}" for u, v in graph.edges]
    np.save(folder / "a.npy", array)
    np.savez_compressed(folder / "a.npz", array)
    io.mmwrite(folder / "a.mtx", sparse.coo_array(array))
    (folder / "w.gz").write_bytes(gzip.compress("\n".join(words).encode(), 1))
    yield "`--as edges`", file("e", edges, form="edges")
    yield "DIMACS", file("d", [f"p edge {n} {n}", *(f"e {edge}" for edge in edges)], form="edges")
    yield "`--as sets`", file("s", (" ".join(map(str, graph[v])) for v in graph), form="sets")
    yield "`.npy`", file("a.npy")
    yield "`.npz`", file("a.npz")
    yield "`.mtx`", file("a.mtx")
    yield "`--as words`", file("w", words, form="words")
    yield "`--as words`, `.gz`", file("w.gz", form="words")
    yield "`--as matrix`", file("m", map(",".join, words), form="matrix")
    table = (f"h{h}," + ",".join(word) for h, word in enumerate(words))
    yield "`--as table`", file("t", ["name," + ",".join(f"x{x}" for x in range(n)), *table], form="table")
    yield "JSON", file("j.json", [json.dumps(array.tolist(), separators=(",", ":"))])


def main() -> int:
    graph = nx.cycle_graph(int(sys.argv[1]) if sys.argv[1:] else 15_000)
    array, unit = nx.to_numpy_array(graph, dtype=np.uint8), None
    print("| Reader | Time | Against an array |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, read in chain(in_memory(graph, array), in_files(graph, array, Path(folder))):
            start = time.perf_counter()
            H = read()
            seconds = time.perf_counter() - start
            order = np.argsort(H.instances) if name == "`from_records`" else slice(None)
            if not np.array_equal(H.table.codes[:, order], array):
                sys.exit(f"{name} gives another class")
            unit = unit or seconds
            print(f"| {name} | {seconds:.2g} s | {seconds / unit:.1f} times |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
