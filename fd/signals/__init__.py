"""Recordings and what is done to them as plain arrays."""
