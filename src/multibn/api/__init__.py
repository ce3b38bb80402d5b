"""What the top-level package exports."""
