"""Ways to adapt a network to another condition or machine, from unlabelled signal of it."""
