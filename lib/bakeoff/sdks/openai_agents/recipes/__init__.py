"""Real vendor code, one module per dimension. mypy checks it, and the probes read it as text."""
