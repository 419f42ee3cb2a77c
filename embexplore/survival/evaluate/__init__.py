"""Scores on human benchmarks."""

from embexplore.survival.evaluate.evaluation import evaluate

__all__ = ["evaluate"]
