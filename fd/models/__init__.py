"""Networks, forests and the saved model."""
