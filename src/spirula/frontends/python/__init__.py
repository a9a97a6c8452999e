"""The Python front end: a function and the description of its arguments into IR."""
