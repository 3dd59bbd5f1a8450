"""Cases found in a repository's history, or in its failed runs on GitHub."""
