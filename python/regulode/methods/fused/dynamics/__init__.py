"""The dynamic regression: a sparse Bayesian model of each target's kinetics.

`terms` prepares the candidate drives, `chains` samples one block of targets, `learning` pools what
targets share between rounds, `schedule` runs the rounds, and `calibration` gives the log-odds.
"""
