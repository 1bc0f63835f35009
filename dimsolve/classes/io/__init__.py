"""A class to and from its files, and the expressions that name one."""
