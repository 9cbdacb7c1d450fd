"""Measurements of speed and accuracy, and the tables that the manual quotes."""
