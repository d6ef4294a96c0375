"""The fit of all genes together, in which the coupled system answers for its own errors."""
