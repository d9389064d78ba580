"""Runs agentwire beside its peers and prints the figures."""
