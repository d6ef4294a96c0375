"""What a prior network adds to expression. docs/methods/regulons.md describes it.

`membership` holds the known regulons. `profiles`, `likeness` and `activity_evidence` turn them into
evidence for each pair, never from the target's own known edges, and `sources` gathers that.
`stacking` weighs the sources by how well they predict the known edges, `held_out` measures how
well that is, and `posterior` makes the probabilities.
"""
