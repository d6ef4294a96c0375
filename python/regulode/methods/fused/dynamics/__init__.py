"""The dynamic regression: a sparse Bayesian model of each target's kinetics.

`terms` prepares the candidate drives and `variants` the kinetics. `chains` samples one block of
targets, `learning` pools what targets share between rounds, and `self_test` pits regulators against
`decoys`. `schedule` runs the rounds within their `budget`, and `calibration` gives the log-odds.
"""
