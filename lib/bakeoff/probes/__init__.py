"""Short experiments, one module per dimension."""
