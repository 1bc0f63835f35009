"""The quantities that are reported beside the models."""
