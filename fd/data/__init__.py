"""File readers, datasets and splits."""
