"""The public path to the measures of a result."""

from ..adapt.evaluation import (
    Estimate,
    adaptation_loss,
    calibration_error,
    evaluate,
    interval,
    paired_test,
    reliability,
)

__all__ = [
    "Estimate",
    "adaptation_loss",
    "calibration_error",
    "evaluate",
    "interval",
    "paired_test",
    "reliability",
]
