"""Random changes to the structure of a certificate's JSON value. Most leave it well formed."""

import copy

from damage import FACTORS, MODELS


def _containers(item):
    found = [item]
    for container in found:
        values = container.values() if isinstance(container, dict) else container
        found += [value for value in values if isinstance(value, dict | list)]
    return found


def _some_array(data, rng):
    part = data.get(rng.choice(["lower", "lower", "upper", "upper", "upper", "rules"]), data)
    return rng.choice([item for item in _containers(part) if isinstance(item, list) and item] or [[0]])


def drop(data, rng):
    items = _some_array(data, rng)
    del items[rng.randrange(len(items))]


def repeat(data, rng):
    items = _some_array(data, rng)
    items.insert(rng.randint(0, len(items)), copy.deepcopy(rng.choice(items)))


def swap(data, rng):
    items = _some_array(data, rng)
    i, j = rng.randrange(len(items)), rng.randrange(len(items))
    items[i], items[j] = items[j], items[i]


def redirect(data, rng):
    """A child, a witness, an instance, a parent or a reply becomes another."""
    places = [
        (item, key)
        for item in _containers(data.get(rng.choice(["lower", "upper"]), data))
        for key in (item if isinstance(item, dict) else range(len(item)))
        if type(item[key]) is int
    ]
    item, key = rng.choice(places)
    item[key] = rng.randint(0, min(item[key], 1000) + 2)


def _shuffled(rng, count):
    """Pairs that permute a few of so many things."""
    old = rng.sample(range(count), rng.randint(0, min(count, 3)))
    return [list(pair) for pair in zip(old, rng.sample(old, len(old)), strict=True)]


def rename_node(data, rng):
    lower, rows = data["lower"], data["class"]["rows"]
    nodes = lower.get("nodes", [])
    node, earlier = rng.choice([*zip(nodes, range(len(nodes)), strict=True), (lower["tree"], len(nodes))])
    if earlier and "edges" in node:
        x, edge = rng.randrange(len(rows[0])), rng.choice(node["edges"])
        keys = {
            "hypotheses": _shuffled(rng, len(rows)),
            "instances": _shuffled(rng, len(rows[0])),
            "labels": [[x, *pair] for pair in _shuffled(rng, len(data["class"]["labels"]))],
        }
        original = rng.choice([edge["child"], rng.randrange(earlier)])
        edge["child"] = {"renamed": original} | {key: pairs for key, pairs in keys.items() if rng.random() < 0.6}


def rename_state(data, rng):
    upper, size = data["upper"], len(data["class"]["rows"])
    count = len(upper.get("states", [])) + 1
    images = [rng.randrange(size) for _ in range(rng.choice([0, 0, 0, 2, 3, 4]))]
    upper.setdefault("renamed", []).append([rng.randrange(count), rng.randrange(count), *images])
    if rng.random() < 0.3:
        upper["order"] = rng.sample(range(size), size)


def match_states(data, rng):
    """Half are automorphisms of a state, some of them true."""
    upper, rows = data["upper"], data["class"]["rows"]
    states = [rng.randrange(len(upper.get("states", [])) + 1) for _ in range(2)]
    instances = rng.sample(range(len(rows[0])), rng.randint(0, len(rows[0])))
    images = rng.choice([instances, rng.sample(instances, len(instances))])
    entry = [states[0], rng.choice(states), *rng.choice([[0, 0], rng.choices(range(len(rows)), k=2)])]
    upper.setdefault("matched", []).append(entry + [x for pair in zip(instances, images, strict=True) for x in pair])


def cite(data, rng):
    count = len(data["upper"].get("states", [])) + 1
    data["upper"].setdefault("cites", []).append([rng.randrange(count) for _ in range(rng.randint(2, 4))])


def claim_facts(data, rng):
    if data["version"] < 3:
        data["upper"][rng.choice(["helly", "cover"])] = rng.randint(2, 4)
    else:
        facts = {"factor": rng.choice(FACTORS), "overlap": rng.choice(["1/3", "1/2", "2/3"])}
        facts["heaviest"] = [rng.randint(1, 2), rng.randint(0, 1)]
        facts |= dict.fromkeys(["visible", "halving", "finite", "settles"], True)
        key, value = rng.choice(list(facts.items()))
        data["upper"].setdefault("facts", {})[key] = value


def lighten(data, rng):
    """Some weights fall, or a table is claimed in which each unit of need halves them."""
    upper = data["upper"]
    halving = [[need, [2**32 >> need] * (data.get("lies", 0) + 1)] for need in range(1, 9)]
    rows = upper.setdefault("weights", halving)
    for row in rows[rng.randrange(len(rows)) :]:
        row[1:] = [[n * rng.choice([1, 3]) // 4 for n in weight] for weight in row[1:]]


def ask_again(data, rng):
    edges = [item for item in _containers(data["lower"]) if isinstance(item, dict) and "child" in item]
    rng.choice(edges)["again"] = True
    if rng.random() < 0.5:
        data["lower"]["bound"] = "inf"
        del data["upper"]


def change_menus(data, rng):
    """The learner keeps to fewer predictions, feedback is left out, or the checker makes its own menus and facts."""
    upper = data["upper"]
    if rng.random() < 0.3:
        del upper[rng.choice(["menus", "facts"])]
        return
    menu = rng.choice(upper["menus"])
    items = menu.setdefault(rng.choice(["predict", "show"]), rng.sample(range(4), 3))
    del items[rng.randrange(len(items))]


def claim_more(data, rng):
    if rng.random() < 0.4:
        data["lower"]["bound"] += 1
        del data["upper"]
    else:
        data["lower"]["bound"] = 0
        data["upper"]["bound"] -= 1


def change_class(data, rng):
    """Where the value falls the tree is left to prove it, and where it rises the strategy."""
    rows = data["class"]["rows"]
    row = rng.choice(rows)
    row[rng.randrange(len(row))] = copy.deepcopy(rng.choice(rng.choice(rows)))
    if rng.random() < 0.5:
        data["lower"] = {"bound": 0, "tree": {"witness": 0}}


def change_model(data, rng):
    key = rng.choice(["model", "model", "horizon", "lies", "list_size", "budget", "version"])
    data[key] = rng.choice(MODELS) if key == "model" else rng.randint(1, 2)
    if key == "model" and rng.random() < 0.3:
        data["upper"]["model"] = rng.choice(MODELS)


MUTATIONS = [drop, repeat, swap, redirect, rename_node, rename_state, match_states, cite, claim_facts, claim_more]
MUTATIONS += [lighten, ask_again, change_menus, change_class, change_model]


def mutated(data, rng):
    """A copy with one to three changes, and the last of them."""
    data = copy.deepcopy(data)
    for mutation in rng.choices(MUTATIONS, k=rng.choice([1, 1, 2, 3])):
        try:
            mutation(data, rng)
        except (LookupError, TypeError, ValueError):  # an earlier change took away what this one needs
            continue
    return data, mutation
