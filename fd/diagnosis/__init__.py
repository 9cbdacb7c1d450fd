"""From a recording and a model to a verdict with evidence."""
