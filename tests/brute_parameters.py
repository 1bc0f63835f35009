"""The combinatorial parameters, straight from their definitions. Each takes a set of rows, and the labels."""

from functools import cache
from itertools import combinations, permutations, product


def subsets(items):
    items = list(items)
    return (chosen for size in range(len(items) + 1) for chosen in combinations(items, size))


def instances(rows):
    return range(len(next(iter(rows))))


def largest_set(is_pattern):
    def value(rows, labels):
        sets = [S for S in subsets(instances(rows)) if S]
        return max((len(S) for S in sets if is_pattern({tuple(r[x] for x in S) for r in rows}, labels)), default=0)

    return value


def where(f, g):
    return frozenset(x for x in range(len(f)) if f[x] != g[x])


def has_all_neighbours(f, traces):
    return all(any(where(f, g) == {x} for g in traces) for x in range(len(f)))


def is_natarajan(traces, labels):
    pairs = [(f, g) for f, g in combinations(traces, 2) if len(where(f, g)) == len(f)]
    return any(traces.issuperset(product(*zip(f, g, strict=True))) for f, g in pairs)


def is_graph(traces, labels):
    return any(len({where(f, g) for g in traces}) == 2 ** len(f) for f in traces)


def is_ds(traces, labels):
    lonely = {f for f in traces if not has_all_neighbours(f, traces)}
    return is_ds(traces - lonely, labels) if lonely else bool(traces)


def is_star(traces, labels):
    return any(has_all_neighbours(f, traces) for f in traces)


def is_hollow_star(traces, labels):
    return any(
        f not in traces and has_all_neighbours(f, traces) for f in product(labels, repeat=len(instances(traces)))
    )


def is_chain(traces, labels):
    size = len(instances(traces))
    chains = ({tuple(int(rank < i) for rank in ranks) for i in range(size + 1)} for ranks in permutations(range(size)))
    return any(chain <= traces for chain in chains)


def by_label(rows, x):
    return {y: frozenset(row for row in rows if row[x] == y) for y in {row[x] for row in rows}}


def splitting(rows):
    return [parts for x in instances(rows) if len(parts := by_label(rows, x)) > 1]


@cache
def eluder(rows, labels):
    return max((1 + eluder(part, labels) for parts in splitting(rows) for part in parts.values()), default=0)


def easiest_set(row, rows):
    return min(len(S) for S in subsets(instances(rows)) if all(where(row, g) & set(S) for g in rows if g != row))


def td(rows, labels):
    return max(easiest_set(row, rows) for row in rows)


def rtd_of_all_parts(rows, labels):
    return max(min(easiest_set(row, part) for row in part) for part in subsets(rows) if part)


def rtd(rows, labels):
    size, row = min((easiest_set(row, rows), row) for row in rows)
    return max(size, rtd(rows - {row}, labels)) if len(rows) > 1 else 0


def nctd(rows, labels):
    def can_teach(options):
        if not options:
            return True
        row = min(options, key=lambda row: len(options[row]))
        others = [g for g in options if g != row]
        return any(
            can_teach({g: [T for T in options[g] if where(row, g) & {*S, *T}] for g in others}) for S in options[row]
        )

    sizes = range(len(instances(rows)) + 1)
    return next(k for k in sizes if can_teach(dict.fromkeys(rows, tuple(combinations(instances(rows), k)))))


def best_prediction(after):
    return min(max((y != p) + value for y, value in after.items()) for p in after)


@cache
def self_directed(rows, labels):
    rounds = [{y: self_directed(part, labels) for y, part in parts.items()} for parts in splitting(rows)]
    return min(map(best_prediction, rounds), default=0)


@cache
def membership(rows, labels):
    return min((1 + max(membership(part, labels) for part in parts.values()) for parts in splitting(rows)), default=0)


@cache
def proper(rows, labels):
    parts = [part for some in splitting(rows) for part in some.values()]
    return min(max((1 + proper(part, labels) for part in parts if g not in part), default=0) for g in rows)


@cache
def littlestone(rows, labels):
    rounds = [{y: littlestone(part, labels) for y, part in parts.items()} for parts in splitting(rows)]
    return max(map(best_prediction, rounds), default=0)


@cache
def in_order(rows, order):
    if not order:
        return 0
    return best_prediction({y: in_order(part, order[1:]) for y, part in by_label(rows, order[0]).items()})


def over_orders(choose):
    return lambda rows, labels: choose(in_order(rows, order) for order in permutations(instances(rows)))


DEFINITIONS = {
    "Natarajan": largest_set(is_natarajan),
    "Graph": largest_set(is_graph),
    "DS": largest_set(is_ds),
    "Star": largest_set(is_star),
    "HollowStar": largest_set(is_hollow_star),
    "Threshold": largest_set(is_chain),
    "Eluder": eluder,
    "TD": td,
    "RTD": rtd,
    "NCTD": nctd,
    "SelfDirected": self_directed,
    "BestOrder": over_orders(min),
    "WorstOrder": over_orders(max),
    "Proper": proper,
    "Membership": membership,
}
OTHERS = {"Ldim": littlestone, "VC": largest_set(lambda traces, _: len(traces) == 2 ** len(instances(traces)))}


def value(name, rows, labels=(0, 1)):
    return (DEFINITIONS | OTHERS)[name](frozenset(map(tuple, rows)), tuple(labels))


def names_for(labels):
    return [name for name in DEFINITIONS if name != "Threshold" or len(labels) == 2]


def random_rows(rng, labels, most_rows=12, most_instances=5):
    """Return rows that may repeat, as may their columns, and that may be sparse."""
    width, bias = rng.randint(1, most_instances), rng.choice([0, 0, 0.5])
    return [
        [0 if rng.random() < bias else rng.randrange(labels) for _ in range(width)]
        for _ in range(rng.randint(1, most_rows))
    ]
