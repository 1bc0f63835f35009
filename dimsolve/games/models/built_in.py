"""Models by name, and which of them fit a class."""

from dimsolve.games.models.abstention import Abstain, MistakeCap
from dimsolve.games.models.apple_tasting import AppleTasting
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.bldim import BLdim
from dimsolve.games.models.cost_matrix import Costs
from dimsolve.games.models.false_positive_cap import FalsePositiveCap
from dimsolve.games.models.fat_shattering import FatShattering
from dimsolve.games.models.ldim import Ldim
from dimsolve.games.models.ldknown import LDknown
from dimsolve.games.models.ldset import LDset
from dimsolve.games.models.ldunknown import LDunknown
from dimsolve.games.models.listldim import ListLdim
from dimsolve.games.models.model import Model
from dimsolve.games.models.msdim import MSdim
from dimsolve.games.models.regression import AbsoluteLoss, SquaredLoss
from dimsolve.games.models.sldim import SLdim
from dimsolve.games.models.user_model import own_model
from dimsolve.support.errors import InputError
from dimsolve.support.user_code import FileFunction, names_a_function

MODELS = {
    model.name: model for model in (Ldim(), LDset(), LDknown(), LDunknown(), SLdim(), MSdim(), BLdim(), ListLdim())
}

# These are written as a user's model is, and certificates state their rules. A user's model may take one's name.
STATED_MODELS: dict[str, type[Model]] = {
    model.__name__: model
    for model in (Costs, FalsePositiveCap, Abstain, MistakeCap, AppleTasting, AbsoluteLoss, SquaredLoss, FatShattering)
}
_SPELLINGS = {word.lower(): model for model in MODELS.values() for word in (model.name, model.short_name) if word}
_TAKEN = (*MODELS, "VC")  # a certificate cannot give one of these names to a user's model


def find_model(model: object) -> BoundModel:
    """Return the model of this bare name, or a user's own, as yet without labels or parameters."""
    if isinstance(model, BoundModel):
        return model
    if isinstance(model, str) and names_a_function(model):
        return own_model(FileFunction(model), _TAKEN)
    if isinstance(model, Model) or (isinstance(model, type) and issubclass(model, Model)):
        return own_model(model, _TAKEN)
    try:
        return _SPELLINGS[str(model).lower()]
    except KeyError:
        raise InputError(f"unknown model {model!r}; the models are {', '.join(MODELS)}") from None


def owners(option: str) -> str:
    """List the models that take a parameter, for a message."""
    *others, last = [name for name, model in MODELS.items() if option in model.options]
    return f"{', '.join(others)} and {last}" if others else last


def usual_models(multi_label: bool, **options: object) -> list[BoundModel]:
    """Return the models to report if none is named, the most general last.

    With one label in each cell, LDset, LDknown and LDunknown all equal Ldim.
    """
    if multi_label:
        return [LDset(), LDknown(), LDunknown()]
    reasons = {"family": SLdim(), "offsets": LDunknown(), "gamma": MSdim(), "list_size": ListLdim()}
    return [Ldim(), *(model for option, model in reasons.items() if options.get(option) is not None)]


def without_scale(model: BoundModel) -> BoundModel:
    """Return the model whose rounds are the same, for a learner who names one label."""
    return SLdim(model.labels, model.family) if isinstance(model, MSdim) else model
