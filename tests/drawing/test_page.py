"""The page of a game: whole games in headless Chromium, against the brute force."""

import re
import shutil
from fractions import Fraction
from math import inf
from pathlib import Path
from random import Random

import brute_rounds
import own_models
import pytest

from dimsolve import HypothesisClass, InputError, catalog, draw, solve_dimension
from dimsolve.cli.main import main
from dimsolve.oracles import game_graph

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")

# What the page shows, as a person would read it.
READ = """() => ({
    prompt: document.getElementById("prompt").textContent,
    last: document.getElementById("last").textContent,
    choices: [...document.querySelectorAll("#choices button")].map(b => b.firstChild.textContent),
    totals: [...document.querySelectorAll("#choices small")].map(small => small.textContent),
    losses: [...document.querySelectorAll("#class tbody tr")].map(row => row.cells[1].textContent),
})"""


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file, offline and at a phone's width. No error may come up, and nothing may be loaded."""
    context = browser.new_context(offline=True, viewport={"width": 340, "height": 700})
    page, troubles = context.new_page(), []
    page.on("pageerror", troubles.append)
    page.on("dialog", troubles.append)
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.url.endswith("/game.html") or troubles.append(request.url))

    def visit(text):
        (tmp_path / "game.html").write_text(text, "utf-8")
        page.goto((tmp_path / "game.html").as_uri())
        return page

    yield visit
    context.close()
    assert not troubles


def number(text):
    return inf if text == "∞" else Fraction(text)


def total_at_the_end(shown):
    return number(re.search(r"the total is (\S+)\. ", shown["prompt"])[1])


def play_by_the_hints(page, side):
    """Plays a whole game by keyboard: the hint puts the focus on a best choice."""
    page.focus(f"#as-{side}")
    page.keyboard.press("Enter")
    for _ in range(100):
        if not (shown := page.evaluate(READ))["choices"]:
            return total_at_the_end(shown)
        page.keyboard.press("h")
        page.keyboard.press("Enter")
    raise AssertionError("the game does not end")


def press(page, choice):
    page.evaluate("i => document.querySelectorAll('#choices button')[i].click()", choice)


def play_at_random(page, side, question, value, rng):
    """Follows a game by the brute force's rules. The table must show a position that the round allows."""
    _, _, options, rows, game = question
    position = brute_rounds.start(rows, options.get("offsets"))
    page.evaluate(f"document.getElementById('as-{side}').click()")
    shown = page.evaluate(READ)

    def losses(position):
        worst = {h: max(loss for other, loss, _, _ in position if other == h) for h, *_ in position}
        return [worst.get(h) for h in range(len(rows))]

    for _ in range(8):
        assert [None if text == "out" else number(text) for text in shown["losses"]] == losses(position)
        if not shown["choices"]:
            total = total_at_the_end(shown)
            assert total == brute_rounds.highest(position) and (total >= value if side == "learner" else total <= value)
            return
        before = shown
        for _ in range(1 if side == "learner" else 2):
            press(page, rng.randrange(len(shown["choices"])))
            shown = page.evaluate(READ)
        x, predicted = re.search(r"Instance (\d+): predict (.*?); ", shown["last"]).groups()
        (p,) = (p for p in game.at(int(x))[0] if predicted == (str(set(p)) if isinstance(p, frozenset) else str(p)))
        seen = [None if text == "out" else number(text) for text in shown["losses"]]
        fitting = {a for a in brute_rounds.successors(rows, game, position, int(x), p).values() if losses(a) == seen}
        assert fitting and shown != before
        if len(fitting) > 1:  # they differ in their lies alone
            return
        (position,) = fitting


@pytest.mark.slow
@pytest.mark.parametrize("kind", own_models.KINDS)
def test_whole_games_on_both_sides(kind, visit):
    played = 0
    for seed in range(14):
        H, model, options, *_ = question = own_models.random_question(kind, seed)
        value = own_models.true_value(question)
        if value == inf:
            continue
        page = visit(draw(solve_dimension(H, model, **options), format="html"))
        assert number(page.title().rpartition(" = ")[2]) == value
        for side in ("learner", "adversary"):
            assert play_by_the_hints(page, side) == value
            for _ in range(2):
                play_at_random(page, side, question, value, Random(seed + played))
                played += 1
    assert played


@pytest.mark.slow
def test_a_slip_is_punished_and_can_be_taken_back(visit):
    page = visit(draw(solve_dimension(catalog.subsets(6, 1), "Ldim"), format="html"))
    start = page.evaluate(READ)
    page.keyboard.press("h")
    assert page.evaluate(READ)["totals"] == ["1 in all", "2 in all"]
    while page.evaluate(READ)["choices"]:
        page.locator("#choices button").last.click()
    assert total_at_the_end(page.evaluate(READ)) >= 5 and "Best play gives 1" in page.inner_text("#prompt")
    for _ in range(9):
        page.keyboard.press("u")
    assert page.evaluate(READ) == start and page.is_disabled("#undo")


@pytest.mark.slow
@pytest.mark.parametrize(("model", "total"), [("AppleTasting", 3), (own_models.Silent(), 9)])
def test_a_learner_who_could_lose_for_ever_meets_an_end(model, total, visit):
    page = visit(draw(solve_dimension([[0, 0], [0, 1], [1, 0]], model), format="html"))
    for _ in range(30):
        if (shown := page.evaluate(READ))["choices"]:
            press(page, 0)
    assert "this page stops here" in shown["prompt"] and total_at_the_end(shown) == total


NAMES = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(2)>", "<!-- &amp; $x$ \"'", "猫" * 60]


@pytest.mark.slow
def test_names_stay_text_and_nothing_sticks_out_of_a_phone(visit):
    rows = {name: [NAMES[h >> x & 1] for x in range(2)] + [NAMES[3]] * 2 for h, name in enumerate(NAMES)}
    page = visit(draw(solve_dimension(HypothesisClass(rows, instances=NAMES), "Ldim"), format="html"))
    assert page.locator("#class tbody th").all_text_contents() == NAMES
    assert sorted(page.evaluate(READ)["choices"]) == sorted([*NAMES[:2], NAMES[3]])
    for side in ("learner", "adversary"):
        assert play_by_the_hints(page, side) == 2
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.locator("script").count() == 2 and page.locator("img").count() == 0


@pytest.mark.slow
def test_the_tree_folds_by_keyboard(visit):
    page = visit(draw(solve_dimension(catalog.thresholds(7), "Ldim"), format="html"))
    leaves = page.locator("#tree .leaf:visible")
    assert page.locator("#tree .leaf").count() == 8 and leaves.count() == 0
    page.locator("#tree summary").first.focus()
    for key in ("Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    assert leaves.count() == 2


@pytest.mark.slow
def test_a_notebook_shows_the_same_game(visit):
    result = solve_dimension(catalog.h3(), "LDknown")
    for shown in (result._repr_html_(), draw(result, format="html")._repr_html_()):
        frame = visit(f'<meta charset="utf-8">{shown}').frame_locator("iframe")
        frame.locator("#choices button").first.click()
        assert "the total is 1" in frame.locator("#prompt").inner_text()


def test_past_its_limits_a_page_keeps_the_tree_and_says_why(monkeypatch):
    def why(H, model, **options):
        with pytest.warns(UserWarning, match="no game"):
            page = draw(solve_dimension(H, model), format="html", **options)
        assert "<script" not in page and 'class="leaf"' in page and "<table" in page
        return re.search("the tree alone, and no game to play. (.*?)</p>", page)[1]

    assert "20,000 cells" in why(catalog.thresholds(150), "Ldim")
    assert "distributions" in why(catalog.co_singleton_constants(3), "MSdim(1/3)")
    assert "time limit" in why(catalog.thresholds(7), "Ldim", time_limit=0)
    assert "model" in why(catalog.thresholds(7), "Membership")
    monkeypatch.setattr(game_graph, "MOST_MOVES", 50)
    assert "over 50 moves" in why(catalog.thresholds(7), "Ldim")


def test_a_game_that_the_time_limit_cut_is_a_stopped_run_and_one_that_is_too_large_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    solve_dimension(catalog.thresholds(7), "Ldim").certificate().save("proof.json")

    def status_and_game():
        return main(["draw", "proof.json", "-o", "game.html"]), "<script" in Path("game.html").read_text("utf-8")

    assert status_and_game() == (0, True)
    with monkeypatch.context() as patch:
        patch.setattr("dimsolve.quantities.draw.USUAL_SECONDS", 0)
        assert status_and_game() == (3, False)
    monkeypatch.setattr(game_graph, "MOST_MOVES", 50)
    assert status_and_game() == (0, False)


@pytest.mark.parametrize("bits", [3, 18])
@pytest.mark.slow
def test_a_class_given_by_a_rule_has_its_tree_alone(bits, tmp_path, capsys):
    source = f"{Path(__file__).parents[2]}/examples/rules/thresholds.py:thresholds({bits})"
    assert main(["draw", source, "--model=Ldim", "-o", str(tmp_path / "a.html")]) == 0
    assert "the whole class as a table" in capsys.readouterr().err and "<details" in (tmp_path / "a.html").read_text(
        "utf-8"
    )


def test_a_page_states_the_rules_of_a_model_that_a_reader_cannot_know():
    def rules(model):
        return re.findall(
            '<section id="rules">.*?</section>', draw(solve_dimension([[0], [1]], model), format="html"), re.S
        )

    assert "<th>{1}</th><td>nothing (loss 1)</td><td>{1}</td>" in rules("AppleTasting(1/2)")[0]
    assert "<td>{0} (loss 1, spends 1)</td>" in rules("FalsePositiveCap(2)")[0] and not rules("Ldim")


def test_the_command_takes_a_class_or_a_certificate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    solve_dimension(catalog.h3(), "LDunknown").certificate().save("proof.json")
    assert (
        main(["draw", "proof.json", "-o", "a.html"]) == main(["draw", "h3", "--model=LDunknown", "-o", "b.html"]) == 0
    )
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    assert b'id="players"' in (tmp_path / "a.html").read_bytes()
    with pytest.raises(InputError, match="no width"):
        draw("proof.json", "c.html", width=200)
