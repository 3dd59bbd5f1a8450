"""The rule-based script that answers in a model's place offline."""
