"""The scripted model's server and its wires. It names no SDK."""
