"""Batched functions from windows to the tensors that a model takes."""
