"""The quantities that are reported beside the six models."""
