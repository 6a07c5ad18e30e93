"""Sparse tensor analysis: every command of Fibra, as a function.

>>> data = fibra.tensor(frame, mode=["day", "carrier", "dest"])
>>> model = fibra.cp(data, rank=3)
>>> model.fit, model.weights, model.factors
"""

from fibra import _engine
from fibra import prepare as prepare
from fibra.converting import cp_model as cp_model
from fibra.converting import tensor as tensor
from fibra.errors import DoesNotFit as DoesNotFit
from fibra.errors import Error as Error
from fibra.errors import FibraWarning as FibraWarning
from fibra.errors import NeedsChoice as NeedsChoice
from fibra.errors import UsageError as UsageError
from fibra.items import Data as Data
from fibra.items import Item as Item
from fibra.items import Mode as Mode
from fibra.items import Model as Model
from fibra.jobs import Progress as Progress
from fibra.operations import *  # noqa: F403
from fibra.projects import Project as Project
from fibra.projects import open as open
from fibra.projects import show as show
from fibra.reports import Report as Report
from fibra.reports import Table as Table

__version__ = _engine.version
