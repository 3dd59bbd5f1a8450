"""What an experiment runs on, and how an SDK's set-ups for it are written down."""
