"""Plain scoring functions with thin `evaluate` wrappers. Each folder stands alone."""
