"""Patterns, teaching sets and strategies in the class's own names: walked, drawn, and read back from files."""

from itertools import combinations
from random import Random
from xml.etree import ElementTree

import brute_parameters as brute
import pytest
from quick_seeds import seeds
from typesetting import in_a_column, needs_tex

from dimsolve import Certificate, HypothesisClass, InputError, catalog, draw, solve_dimension
from dimsolve.cli.main import main

GAMES = ["SelfDirected", "BestOrder", "WorstOrder", "Proper", "Membership"]
IS_PATTERN = {
    "Natarajan": brute.is_natarajan,
    "Graph": brute.is_graph,
    "DS": brute.is_ds,
    "Star": brute.is_star,
}
PETS = HypothesisClass({"<ann>": ["y", "n"], "bob": ["y", "y"], "cy": ["n", "n"]}, instances=["cat", "dog"])


def named_class(seed):
    rng = Random(f"evidence {seed}")
    rows = [["abc"[y] for y in row] for row in brute.random_rows(rng, rng.choice([2, 3]))]
    return HypothesisClass(
        {f"h{h}": row for h, row in enumerate(rows)}, instances=[f"x{x}" for x in range(len(rows[0]))]
    )


def label(H, name, instance):
    (found,) = H.allowed(name, instance)
    return found


def trace(H, name, instances):
    return tuple(label(H, name, x) for x in instances)


@pytest.mark.parametrize("seed", seeds(60, 10))
def test_a_pattern_is_a_part_of_the_class(seed):
    H = named_class(seed)
    for name in [*IS_PATTERN, "HollowStar", "Eluder"]:
        result = solve_dimension(H, name)
        pattern = result.pattern
        assert len(pattern.instances) == result.value
        assert pattern.traces == tuple(trace(H, h, pattern.instances) for h in pattern.hypotheses)
        if name in IS_PATTERN and result.value:
            assert IS_PATTERN[name](set(pattern.traces), H.labels)
        elif name == "HollowStar" and result.value:
            assert pattern.centre not in {trace(H, h, pattern.instances) for h in H.names}
            assert brute.has_all_neighbours(pattern.centre, pattern.traces)


@pytest.mark.parametrize("seed", seeds(60, 10))
def test_teaching_sets_tell_the_hypotheses_apart(seed):
    H = named_class(seed)
    for name, is_enough in {"TD": all, "RTD": lambda apart: apart[0], "NCTD": any}.items():
        result = solve_dimension(H, name)
        sets = result.teaching_sets
        assert len(sets) == H.table.distinct and max(map(len, sets.values())) == result.value
        for pair in combinations(sets, 2):
            assert is_enough([len({trace(H, h, sets[taught]) for h in pair}) == 2 for taught in pair])


def worst_play(H, turn, alive):
    """Play every game from a turn on, and return the highest cost."""
    assert {trace(H, h, H.instances) for h in turn.alive} == {trace(H, h, H.instances) for h in alive}
    if turn.is_leaf:
        assert (turn.hypothesis, turn.answers, turn.cost) == (alive[0], {}, 0)
        return 0
    if turn.instance is None:
        assert turn.hypothesis in alive
        shown = {
            (x, label(H, h, x)) for h in alive for x in H.instances if label(H, h, x) != label(H, turn.hypothesis, x)
        }
        examples = {example: example for example in shown}
    else:
        examples = {label(H, h, turn.instance): (turn.instance, label(H, h, turn.instance)) for h in alive}
    assert examples.keys() == turn.answers.keys()
    cost = max(
        (y != turn.prediction) + worst_play(H, turn.after(answer), [h for h in alive if label(H, h, x) == y])
        for answer, (x, y) in examples.items()
    )
    if turn.order:
        earlier = turn.order[: turn.order.index(turn.instance)]
        assert len({trace(H, h, earlier) for h in alive}) == 1 and cost == turn.cost
    assert cost <= turn.cost
    return cost


@pytest.mark.parametrize("seed", seeds(60, 10))
def test_a_strategy_attains_the_value_also_from_its_file(seed, tmp_path):
    H = named_class(seed)
    for name in GAMES:
        result = solve_dimension(H, name)
        assert worst_play(H, result.strategy, list(H.names)) == result.strategy.cost == result.value
        result.certificate().save(tmp_path / f"{name}.json")
        assert draw(tmp_path / f"{name}.json") == draw(result.certificate()) == draw(result)


def test_a_strategy_is_drawn_in_the_classes_names():
    assert draw(solve_dimension(PETS, "Membership")) == (
        "Membership <= 2\n"
        "round 1: cat\n"
        "├─ show n → target: cy\n"
        "└─ show y → round 2: dog\n"
        "   ├─ show n → target: <ann>\n"
        "   └─ show y → target: bob\n"
    )
    assert "round 1: name <ann>\n├─ show ('cat', 'n') → target: cy" in draw(solve_dimension(PETS, "Proper"))
    assert "predict y, show y → not shown: 2 hypotheses" in draw(solve_dimension(PETS, "SelfDirected"), max_depth=1)
    assert draw(solve_dimension(PETS, "WorstOrder")).startswith("WorstOrder >= 1")


def test_a_turn_that_is_reached_twice_may_be_drawn_once():
    strategy = solve_dimension(catalog.all_functions(3), "Proper").strategy
    assert "as T1 above" in draw(strategy, shared=True) and "as T1" not in draw(strategy)


@pytest.mark.parametrize("name", ["Star", "TD", *GAMES])
def test_a_notebook_shows_the_evidence_with_names_as_text(name):
    html = solve_dimension(PETS, name)._repr_html_()
    assert "&lt;ann&gt;" in html and "<ann>" not in html
    if name in GAMES:
        ElementTree.fromstring(draw(solve_dimension(PETS, name), format="svg"))


@needs_tex
@pytest.mark.slow
def test_a_strategy_fits_a_column(tmp_path):
    for name in GAMES:
        draw(solve_dimension(catalog.thresholds(5), name), tmp_path / f"{name}.tex")
    words = " ".join(text for text, *_ in in_a_column(tmp_path, r"\par".join(rf"\input{{{name}}}" for name in GAMES)))
    assert all(name in words for name in GAMES) and "counterexample" in words


def test_evidence_that_a_parameter_lacks_is_refused(tmp_path):
    star, strategy = solve_dimension(PETS, "Star"), solve_dimension(PETS, "Membership").strategy
    star.certificate().save(tmp_path / "star.json")
    refusals = {
        "has no teaching sets": lambda: star.teaching_sets,
        "has no strategy": lambda: star.strategy,
        "TD has no pattern": lambda: solve_dimension(PETS, "TD").pattern,
        "no shattered tree to draw": lambda: draw(star),
        "holds a witness for Star, and no tree": lambda: Certificate.load(tmp_path / "star.json"),
        r"'maybe' is no answer here; the answers are \['n', 'y'\]": lambda: strategy.after("maybe"),
        "one hypothesis is left": lambda: strategy.after("n").after("n"),
    }
    for message, ask in refusals.items():
        with pytest.raises(InputError, match=message):
            ask()


def test_the_commands_save_and_draw_a_strategy(tmp_path, capsys):
    path = str(tmp_path / "proof.json")
    assert main(["solve", "warmuth", "--model", "SelfDirected", "--certificate", path, "--upper"]) == 0
    assert main(["draw", path]) == 0
    assert "SelfDirected <= 3\nround 1" in capsys.readouterr().out
    assert main(["draw", "warmuth", "--model", "SelfDirected"]) == 0
    assert "SelfDirected <= 3\nround 1" in capsys.readouterr().out
    assert main(["verify", "--lean", path]) == 2
    assert "Lean cannot check SelfDirected: it has no definition" in capsys.readouterr().err
