"""One adapter per SDK."""
