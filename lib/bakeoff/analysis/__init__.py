"""Records and findings in, values out. No HTML."""
