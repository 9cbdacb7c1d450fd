"""The flow from recordings to a trained, scored model."""
