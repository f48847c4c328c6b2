"""Runs on this machine, for Python programs and the command line. The top package offers the public names."""
