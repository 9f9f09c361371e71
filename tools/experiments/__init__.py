"""Metrics, sweeps and plots."""

from .metrics import Measures, recording_metrics
from .plots import plot
from .samples import metric
from .sweeps import sweep

__all__ = ["Measures", "metric", "plot", "recording_metrics", "sweep"]
