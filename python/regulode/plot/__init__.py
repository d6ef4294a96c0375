"""Plots for papers. Each takes matplotlib axes as ``ax`` (or makes them), and returns them.

>>> rg.plot.network(network, top=40).figure.savefig("network.pdf")  # doctest: +SKIP
"""

from regulode.plot.activity_plots import activity_course, activity_heatmap
from regulode.plot.courses import gene_course, knockout, time_course
from regulode.plot.curves import precision_recall, roc
from regulode.plot.diagram import network
from regulode.plot.fits import trajectories
from regulode.plot.hubs import regulators

__all__ = [
    "activity_course",
    "activity_heatmap",
    "gene_course",
    "knockout",
    "network",
    "precision_recall",
    "regulators",
    "roc",
    "time_course",
    "trajectories",
]
