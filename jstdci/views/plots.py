"""The public path to the plots."""

from ..display.plots import (
    plot_breakdown,
    plot_confusion,
    plot_convergence,
    plot_grid,
    plot_indexing,
    plot_reliability,
    plot_scores,
    plot_shares,
    plot_target_terms,
    plot_topic_words,
)

__all__ = [
    "plot_breakdown",
    "plot_confusion",
    "plot_convergence",
    "plot_grid",
    "plot_indexing",
    "plot_reliability",
    "plot_scores",
    "plot_shares",
    "plot_target_terms",
    "plot_topic_words",
]
