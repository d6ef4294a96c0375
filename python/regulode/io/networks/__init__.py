"""Edges in and out: priors, gold standards and ranked lists."""

from regulode.io.networks.ranked import read_network

__all__ = ["read_network"]
