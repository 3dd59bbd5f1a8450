"""Each file is real vendor code that sets the SDK up one way. It is run, type-checked and shown as it stands."""
