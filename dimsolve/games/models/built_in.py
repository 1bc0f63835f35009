"""Models by name, and which of them fit a class."""

from collections.abc import Iterable

from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.bldim import BLdim
from dimsolve.games.models.ldim import Ldim
from dimsolve.games.models.ldknown import LDknown
from dimsolve.games.models.ldset import LDset
from dimsolve.games.models.ldunknown import LDunknown
from dimsolve.games.models.listldim import ListLdim
from dimsolve.games.models.model import Model
from dimsolve.games.models.msdim import MSdim
from dimsolve.games.models.sldim import SLdim
from dimsolve.games.models.user_model import own_model
from dimsolve.support.errors import InputError
from dimsolve.support.user_code import FileFunction, names_a_function

MODELS = {
    model.name: model for model in (Ldim(), LDset(), LDknown(), LDunknown(), SLdim(), MSdim(), BLdim(), ListLdim())
}

_SPELLINGS = {word.lower(): model for model in MODELS.values() for word in (model.name, model.short_name) if word}


def find_model(model: object, also: str = "") -> BoundModel:
    """The model of this name, or a user's own, as yet without labels or parameters."""
    if isinstance(model, BoundModel):
        return model
    if isinstance(model, str) and names_a_function(model):
        return own_model(FileFunction(model), (*MODELS, "VC"))
    if isinstance(model, Model) or (isinstance(model, type) and issubclass(model, Model)):
        return own_model(model, (*MODELS, "VC"))
    if str(model).upper() == "VC":
        raise InputError(f"VC is no game, so it has no tree and no players; the games are {', '.join(MODELS)}")
    try:
        return _SPELLINGS[str(model).lower()]
    except KeyError:
        raise InputError(f"unknown model {model!r}; the models are {', '.join(MODELS)}{also}") from None


def distinct_models(models: Iterable[object]) -> dict[str, BoundModel]:
    """By name, without repeats."""
    found: dict[str, BoundModel] = {}
    for model in map(find_model, models):
        if found.setdefault(model.name, model) != model:
            raise InputError(f"two of the models have the name {model.name}; give each a class of its own")
    return found


def owners(option: str) -> str:
    """The models that take an option, for a message."""
    *others, last = [name for name, model in MODELS.items() if option in model.options]
    return f"{', '.join(others)} and {last}" if others else last


def usual_models(multi_label: bool, **options: object) -> list[BoundModel]:
    """The models to report if none is named, the most general last. With one label in each cell PMB's equal Ldim."""
    if multi_label:
        return [LDset(), LDknown(), LDunknown()]
    reasons = {"family": SLdim(), "offsets": LDunknown(), "gamma": MSdim(), "list_size": ListLdim()}
    return [Ldim(), *(model for option, model in reasons.items() if options.get(option) is not None)]


def without_scale(model: BoundModel) -> BoundModel:
    """The model whose rounds are the same, for a learner who names one label."""
    return SLdim(model.labels, model.family) if isinstance(model, MSdim) else model
