"""A strategy as the "upper" of a file: its game's facts and menus, which the checker confirms, and its states."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

from dimsolve.games.game import Game, Reply
from dimsolve.games.menus import LabelMenu, Menu
from dimsolve.proofs.strategy import Links, Strategy
from dimsolve.proofs.writing import FileNames, JsonText, filled, in_lines
from dimsolve.support.bitsets import lowest
from dimsolve.support.limits import Timer


def strategy_json(strategy: Strategy, names: FileNames, timer: Timer) -> dict[str, Any]:
    game, listing = strategy.game, strategy.listing
    return {
        "bound": names.units(strategy.bound),
        "facts": _facts(game),
        "weights": _weights(game),
        "menus": in_lines(_menus(game, names, timer)),
        "order": strategy.order,
        "mixtures": in_lines(_mixtures(strategy, names)) if strategy.mixtures else None,
        "states": _states(strategy, names, timer) if len(listing.states) else None,
        "cites": _links(listing.cites),
        "renamed": _links(listing.renamed),
        "matched": _links(listing.matched),
    }


def _facts(game: Game) -> dict[str, Any]:
    """Claim each fact that the game's counting rests on, unless it follows from another."""
    facts, bounds = game.facts, game.bounds
    visible = not facts.keeps_offsets
    claimed: dict[str, Any] = {"visible": visible, "halving": facts.halving}
    if (visible and not facts.trap) or bounds.weights:
        claimed["factor"] = str(facts.growth)
    if facts.overlap:
        claimed["overlap"] = str(facts.overlap)
    if not (facts.trap or visible or facts.halving):
        claimed["finite"] = True
    if facts.settles:
        claimed["settles"] = True
    if facts.prices:
        claimed["heaviest"] = [bounds.units(bounds.heaviest), bounds.most_spent]
    return claimed


def _weights(game: Game) -> JsonText | None:
    """Write the table of weights, unless it is that of a visible game, which a checker works out for itself."""
    weights = game.bounds.weights
    if weights is None or not game.keeps_offsets:
        return None
    return in_lines([need, *row] for need, row in zip(weights.needs, weights.rows, strict=True))


def _menus(game: Game, names: FileNames, timer: Timer) -> list[dict[str, Any]]:
    instances = defaultdict(list)
    for x, number in enumerate(game.menu_of):
        instances[number].append(x)
    found = []
    for number in sorted(instances, key=lambda number: len(instances[number])):
        timer.check()
        menu = game.menus[number]
        item: dict[str, Any] = {"predict": [names.prediction(p) for p in menu.named_predictions]}
        if isinstance(menu, LabelMenu):
            shown = map(names.model.shown, menu.useful_feedbacks)
            # The file's class may be a part of the game's, on which a user's model gives less feedback.
            item["show"] = [names.shown(some) for some in shown if some in names.feedbacks or not names.model.is_own]
        found.append(item | {"instances": instances[number]})
    del found[-1]["instances"]  # it takes all the others
    return found


def _mixtures(strategy: Strategy, names: FileNames) -> list[dict[str, Any]]:
    places = defaultdict(list)
    for (state, x), mixture in strategy.mixtures.items():
        predictions = strategy.game.menu(x).named_predictions
        places[tuple((names.labels[predictions[p]], weight) for p, weight in mixture)].append([state, x])
    return [{"weights": weights, "at": at} for weights, at in places.items()]


def _states(strategy: Strategy, names: FileNames, timer: Timer) -> JsonText:
    """Write each state as its parent, its instance, and the round that leads to it."""
    game, states = strategy.game, strategy.listing.states
    replies = [(menu, reply) for menu in game.menus for reply in menu.replies(timer)]
    firsts = np.cumsum([0, *(len(menu.replies(timer)) for menu in game.menus)])
    chosen = firsts[game.menu_of][states[:, 1]] + states[:, 2]
    formats = [""] * len(replies)
    for used in np.flatnonzero(np.bincount(chosen)).tolist():
        timer.check()
        formats[used] = f",\n[%d,%d,{','.join(map(str, _round(*replies[used], names)))}]"
    return JsonText(filled(formats, chosen, states[:, :2]))


def _round(menu: Menu, reply: Reply, names: FileNames) -> list[Any]:
    """Name a reply by what it shows, after a prediction unless that alone says who survives."""
    model = names.model
    shown = names.shown(model.shown(reply.feedback))
    if model.shows_set or (model.shows_label and not model.takes_sets):
        return shown if isinstance(shown, list) else [shown]
    prediction: Hashable = menu.named_predictions[lowest(reply.wrong)]
    return [names.prediction(prediction)] if shown is None else [names.prediction(prediction), shown]


def _links(links: Links) -> JsonText | None:
    if not len(links.numbers):
        return None
    first, middle, last = range(3)
    chosen = np.full(len(links.numbers), middle, np.uint8)
    chosen[links.starts[:-1]] = first
    chosen[links.starts[1:] - 1] = last
    return JsonText(filled([",\n[%d", ",%d", ",%d]"], chosen, links.numbers))
