"""A function for each command."""

from fibra.calling import functions_of

_functions = functions_of("", __name__)
globals().update(_functions)
__all__ = list(_functions)
