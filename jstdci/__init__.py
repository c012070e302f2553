"""Label text from a new domain, and see why.

The names in ``__all__`` are public. They load on first use, so that the command line starts
without waiting for scikit-learn and numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .adapt.classifier import CrossDomainClassifier
    from .adapt.splitting import SourceKFold
    from .core.checks import InputError
    from .dci.indexing import DCI
    from .jst.estimator import JST
    from .models.loading import load
    from .text.encoders import Encoder
    from .text.tokens import Tokenizer
    from .svm.tsvm import TSVM
    from .themes.estimator import Themes
    from .jobs.sheets import ask_sheet
    from .jobs.sheets import tell_sheets
    from .tables.reading import read_table
    from .tables.ratings import read_ratings
    from .tables.groups import periods
    from .text.languages import language_of
    from .text.languages import tokenizer_for

__version__ = "0.1.0"
__all__ = [
    "CrossDomainClassifier",
    "DCI",
    "Encoder",
    "InputError",
    "JST",
    "SourceKFold",
    "TSVM",
    "Themes",
    "Tokenizer",
    "ask_sheet",
    "language_of",
    "load",
    "periods",
    "read_ratings",
    "read_table",
    "tell_sheets",
    "tokenizer_for",
]

_HOMES = {
    "CrossDomainClassifier": ".adapt.classifier",
    "DCI": ".dci.indexing",
    "Encoder": ".text.encoders",
    "InputError": ".core.checks",
    "JST": ".jst.estimator",
    "SourceKFold": ".adapt.splitting",
    "TSVM": ".svm.tsvm",
    "Themes": ".themes.estimator",
    "Tokenizer": ".text.tokens",
    "load": ".models.loading",
    "ask_sheet": ".jobs.sheets",
    "tell_sheets": ".jobs.sheets",
    "read_table": ".tables.reading",
    "read_ratings": ".tables.ratings",
    "periods": ".tables.groups",
    "language_of": ".text.languages",
    "tokenizer_for": ".text.languages",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
