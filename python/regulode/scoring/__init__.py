"""Judges a ranked list of edges against a known network. The rules are in docs/scoring.md."""

from regulode.scoring.scores import Scores, score

__all__ = ["Scores", "score"]
