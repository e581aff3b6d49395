"""The benchmark behind run.py and merge.py. It needs only the standard library."""
