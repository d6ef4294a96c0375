"""Expression values: tables either way round, GEO, AnnData and pseudotime."""
