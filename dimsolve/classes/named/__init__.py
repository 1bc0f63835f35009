"""The classes of the catalog, by kind."""
