"""Real vendor code, one module per dimension. mypy checks it, and bakeoff reads it as text and never imports it."""
