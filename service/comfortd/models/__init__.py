"""The model bundle on disk, and the means to run it."""
