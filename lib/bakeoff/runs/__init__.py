"""Isolation, the worker, run records, the results folder and cost."""
