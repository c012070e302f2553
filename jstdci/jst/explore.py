"""The public path to the summary of a fitted JST model."""

from ..themes.explore import (
    Exploration,
    explore,
    label_documents,
    pyldavis_arrays,
    review_model,
)

__all__ = ["Exploration", "explore", "label_documents", "pyldavis_arrays", "review_model"]
