"""The scripted model and the stand-ins that let the real SDKs run without a key."""
