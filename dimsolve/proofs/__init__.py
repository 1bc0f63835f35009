"""Trees and strategies, the certificates that hold them, and `verify`."""
