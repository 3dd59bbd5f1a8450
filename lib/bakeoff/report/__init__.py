"""Tables, plots and HTML. Reads records only, and never starts an agent."""
