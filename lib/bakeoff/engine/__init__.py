"""One runner plays a scene against a subject, and keeps a trace for a judge to read. It holds no question."""
