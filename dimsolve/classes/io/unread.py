"""The standard forms that dimsolve does not read. Each is refused by name, since it might pass for one that it does."""

import re
from pathlib import Path

from dimsolve.classes.io.text_file import suffix_of
from dimsolve.support.errors import InputError
from dimsolve.support.output import PathLike

_AS_TABLE = "save its table as CSV"
_AS_EDGES = "save its edges, one on each line"
_LATEX = f"LaTeX; {_AS_TABLE}"
_ARFF = f"ARFF; {_AS_TABLE}"
_DOT = f"DOT; {_AS_EDGES}"
_CONTEXT = f"a Burmeister context (.cxt); {_AS_TABLE}"

_BY_SUFFIX = {
    ".cxt": _CONTEXT,
    ".tex": _LATEX,
    ".arff": _ARFF,
    ".mat": "a MATLAB file (.mat); save its matrix as CSV, or read it with scipy.io.loadmat",
    **dict.fromkeys((".graph", ".metis"), f"a METIS graph; {_AS_EDGES}, in a .txt file"),
    **dict.fromkeys((".dot", ".gv"), _DOT),
    **dict.fromkeys((".parquet", ".pq"), f"Parquet; {_AS_TABLE}"),
    **dict.fromkeys(
        (".xls", ".xlsb", ".xlsm", ".ods", ".numbers"), "another kind of workbook; save it as .xlsx or CSV"
    ),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".rar", ".zst"), "an archive such as .zip; unpack it first"),
    **dict.fromkeys((".s6", ".d6"), "sparse6 or digraph6; save it as graph6"),
}

# How each starts, after any comments.
_BY_START = {
    r"(?i:@relation)\b": _ARFF,
    r"B *\n.*\n\d+ *\n\d+ *\n": _CONTEXT,
    r"(\w+\s*:?=\s*)?\{\s*\{": f"a Mathematica literal; {_AS_TABLE}",
    r"\w+\s*(=|<-)\s*\[|\[[^\]\n]*[;\n]": f"a matrix in MATLAB or Python; {_AS_TABLE}",
    r"(\w+\s*(=|<-)\s*)?(\w+\.)?(array|[mM]atrix)\(": f"a matrix in a program; {_AS_TABLE}",
    r"\\[a-zA-Z[]|.*&.*\\\\\s*(\\hline\s*)?\n": _LATEX,
    r".*\n[ |:]*-{3}[ :-]*\|": f"a Markdown table; {_AS_TABLE}",
    r"```": "Markdown; delete the lines that fence the data",
    r"[-+\d.,]+( +\d+:[-+\d.e]+)+ *\n": f"in LIBSVM's sparse form; {_AS_TABLE}",
    r"<(\?xml|!DOCTYPE|html|table|graphml|gexf)\b": f"XML or HTML; {_AS_TABLE}, or give GraphML the suffix .graphml",
    r">>(graph|sparse|digraph)6<<": "graph6; give it the suffix .g6",
    r"(Creator.*\s+)?(Version.*\s+)?graph\s*\[": "GML; give it the suffix .gml",
    r"(strict\s+)?(di)?graph\b[^\n,;]*\{": _DOT,
    r"(?i:\*(vertices|network))\s": "a Pajek graph; give it the suffix .net",
    r"(c(\s.*)?\n)*p\s+w?cnf\s": "a DIMACS formula, not a class",
}


def refuse_suffix(path: PathLike) -> None:
    """Refuse a file whose suffix is that of a form that dimsolve does not read."""
    if kind := _BY_SUFFIX.get(suffix_of(path)):
        raise _refusal(kind, f"{Path(path)}: ")


def refuse_content(text: str, suffix: str) -> None:
    """Refuse a text in a form that dimsolve does not read, whatever it is said to be."""
    head = text[: 1 << 16].replace("\r\n", "\n").replace("\r", "\n").lstrip()
    if head.lower().startswith("%%matrixmarket"):
        raise _refusal("in Matrix Market form; give it the suffix .mtx")
    head = re.sub(r"\A(([%#]|//).*\n\s*)*", "", head)
    if re.match(r"hypothesis[,\t]", head):  # as in a class that was saved
        return
    for start, kind in _BY_START.items():
        if re.match(start, head):
            raise _refusal(kind)
    if suffix == ".hgr" and re.match(r"\d+\s+\d+", head):  # the PACE form has the same suffix, and a line `p hs`
        raise _refusal("hMETIS; write its sizes as `p hs POINTS SETS`, and delete any weights")
    words = head.split()[:100]
    are_plain_words = len(words) > 1 and "".join(words).isalpha()
    if words and all(map(_is_graph6, words)) and not are_plain_words:
        raise _refusal("graph6; give it the suffix .g6")


def _is_graph6(word: str) -> bool:
    """Say whether a word is as long as the graph whose size it begins with."""
    if not re.fullmatch(r"[?-~]{2,}", word):
        return False
    # Each character holds six bits. The number of vertices is the first, or else the three after a tilde.
    digits = [ord(character) - 63 for character in word[:4]]
    if word[0] == "~":
        size_length = 4
        vertices = sum(digit << 6 * place for place, digit in enumerate(reversed(digits[1:])))
    else:
        size_length = 1
        vertices = digits[0]
    pairs = vertices * (vertices - 1) // 2
    return len(word) == size_length + (pairs + 5) // 6


def _refusal(kind: str, place: str = "") -> InputError:
    return InputError(f"{place}dimsolve does not read this form: the file seems to be {kind}")
