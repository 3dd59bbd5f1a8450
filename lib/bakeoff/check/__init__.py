"""The check of a whole program, from outside: start it, play its model, and see what gets through."""
