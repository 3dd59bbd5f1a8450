import os

# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")
