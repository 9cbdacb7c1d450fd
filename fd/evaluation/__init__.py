"""Metrics, image quality and sweep summaries."""
