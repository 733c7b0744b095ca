"""The HTTP service, and the wire formats that the command line shares with it."""
