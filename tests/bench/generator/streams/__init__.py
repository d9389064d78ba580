"""A module for each stream format."""
