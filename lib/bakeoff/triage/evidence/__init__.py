"""Whether a report's quotes and its commit are real."""
