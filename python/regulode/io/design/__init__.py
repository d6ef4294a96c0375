"""Sample sheets: times, conditions and perturbations."""
