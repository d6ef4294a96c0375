"""The public calls: from options to results, and nothing else."""
