"""The classes of the benchmark: a catalog expression, a model and, for SLdim, a family of bit strings or rankings."""

from random import Random
from typing import NamedTuple

from dimsolve import HypothesisClass, families
from dimsolve.classes.catalog import CATALOG
from dimsolve.classes.io.expressions import evaluate


def random_raters(raters: int, items: int, readers: int, labels: int, seed: int) -> HypothesisClass:
    """Draw a class in which on each item a few raters allow one label, and the rest allow all."""
    random = Random(seed)
    every = frozenset(range(labels))
    said = [{h: random.randrange(labels) for h in random.sample(range(raters), readers)} for _ in range(items)]
    return HypothesisClass([[column.get(h, every) for column in said] for h in range(raters)])


class Case(NamedTuple):
    source: str
    model: str
    family: tuple[str, int, int] | None = None  # a function of dimsolve.families, and its arguments
    shuffled: bool = False  # whether the columns are shuffled too

    def __str__(self) -> str:
        family = " {}({},{})".format(*self.family) if self.family else ""
        return f"{self.source.removeprefix('random_')}{family}"

    def build(self, seed: int) -> HypothesisClass:
        """Build the class. The seed draws a random one, and shuffles the rows of any."""
        call = f"{self.source[:-1]},seed={seed})" if self.source.startswith("random") else self.source
        H = evaluate(call, CATALOG | {"random_raters": random_raters}, "class")
        order = Random(seed).sample(range(len(H)), len(H))
        sets = H.family
        if self.family:
            name, *arguments = self.family
            named = getattr(families, name)(*arguments)
            number = {label: y for y, label in enumerate(sorted(frozenset().union(*named)))}
            sets = [{number[label] for label in labels} for labels in named]
        if not H.is_multi_label:
            width = len(H.instances)
            columns = Random(seed).sample(range(width), width) if self.shuffled else slice(None)
            return HypothesisClass(H.table.codes[order][:, columns], family=sets)
        rows = H.rows
        return HypothesisClass([rows[h] for h in order])


# Within reach of every engine.
SMALL = [
    Case("thresholds(100)", "Ldim"),
    Case("intervals(30)", "Ldim"),
    Case("boxes(6)", "Ldim"),
    Case("random_multiclass(200,10,3)", "Ldim"),
    Case("random_multilabel(120,10,4,2)", "LDset"),
    Case("random_multilabel(80,10,4,2)", "LDknown"),
    Case("random_multilabel(24,7,3,2)", "LDunknown"),
    Case("random_multiclass(24,4,8)", "SLdim", ("hamming", 3, 2)),
    Case("random_multiclass(30,5,6)", "SLdim", ("ranking", 3, 1)),
]

# Up to seconds for the baseline.
MEDIUM = [
    Case("intervals(105)", "Ldim"),
    Case("intervals(21,2)", "Ldim"),
    Case("boxes(15)", "Ldim"),
    Case("subsets(21,6)", "Ldim"),
    Case("random_binary(12000,140,0.1)", "Ldim"),
    Case("random_multilabel(2400,18,4,2)", "LDset"),
    Case("random_multilabel(3200,28,5,3)", "LDset"),
    Case("product(three_apart(),three_apart(),three_apart(),h3())", "LDset"),
    Case("product(three_apart(),three_apart(),three_apart())", "LDknown"),
    Case("random_multilabel(560,20,6,3)", "LDknown"),
    Case("random_multilabel(1000,22,4,2)", "LDknown"),
    Case("product(three_apart(),known_below_unknown(),known_below_unknown())", "LDunknown"),
    Case("random_multilabel(190,15,4,2)", "LDunknown"),
    Case("random_multilabel(40,8,5,3)", "LDunknown"),
    Case("co_singleton_constants(13)", "SLdim"),
    Case("random_multiclass(220,10,16)", "SLdim", ("hamming", 4, 2)),
    Case("random_multiclass(280,10,24)", "SLdim", ("ranking", 4, 1)),
    Case("random_multiclass(40,6,32)", "SLdim", ("hamming", 5, 3)),
]

# Past the baseline.
LARGE = [
    Case("total_orders(9)", "Ldim"),
    Case("intervals(400)", "Ldim"),
    Case("halfspaces(5,2)", "Ldim"),
    Case("halfspaces(5,5)", "Ldim"),
    Case("disjunctions(12,4)", "Ldim"),
    Case("random_multilabel(20000,30,4,2)", "LDset"),
    Case("random_multilabel(2000,30,6,3)", "LDknown"),
    Case("random_multilabel(500,20,6,3)", "LDunknown"),
    Case("random_multilabel(100,12,3,2)", "LDunknown"),
    Case("random_multiclass(1000,10,32)", "SLdim", ("hamming", 5, 2)),
    Case("random_multiclass(100,10,32)", "SLdim", ("hamming", 5, 3)),
    Case("co_singleton_constants(40)", "SLdim"),
]


def growth(hypotheses: int, instances: int) -> list[Case]:
    """Return one random class for each model, with so many times the hypotheses and the instances."""

    def sized(template: str, n: int, m: int) -> str:
        return template.format(n * hypotheses, m * instances)

    return [
        Case(sized("random_binary({},{},0.2)", 1000, 20), "Ldim"),
        Case(sized("random_multilabel({},{},4,2)", 500, 10), "LDset"),
        Case(sized("random_multilabel({},{},6,3)", 100, 10), "LDknown"),
        Case(sized("random_multilabel({},{},4,2)", 40, 8), "LDunknown"),
        Case(sized("random_multiclass({},{},16)", 60, 6), "SLdim", ("hamming", 4, 2)),
    ]


SUITES = {"small": SMALL, "medium": MEDIUM, "large": LARGE}
