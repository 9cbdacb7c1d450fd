"""Rolling-bearing fault diagnosis from vibration."""
