"""The shared words: errors, steps, events, records, findings and limits, and the results folder."""
