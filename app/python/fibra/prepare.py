"""The steps that make a new data set from another."""

from fibra.calling import functions_of

_functions = functions_of("prepare", __name__)
globals().update(_functions)
__all__ = list(_functions)
