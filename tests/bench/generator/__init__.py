"""Seeded benchmark inputs, each with what a correct reader finds in it."""
