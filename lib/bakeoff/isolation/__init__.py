"""Keeping a run away from its caller: sandboxes, and what may be seen from inside them."""
