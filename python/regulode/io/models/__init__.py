"""Models in files: JSON, SBML and tables of states."""
