"""Scores on human benchmarks."""

from embexplore.analysis.evaluate.evaluation import evaluate

__all__ = ["evaluate"]
