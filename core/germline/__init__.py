"""Germline cancer risk from co-mutated gene pairs (eTumorRisk), with ancestry and batch kept in view."""

from .hallmarks import extend_hallmarks, load_hallmarks
from .model import RiskModel
from .people import People
from .performance import Performance, measure_performance
from .reading import load_people
from .settings import METHODS, Settings
from .storage import load_model, save_model, to_saved
from .training import Training, train

__all__ = [
    "METHODS",
    "People",
    "Performance",
    "RiskModel",
    "Settings",
    "Training",
    "extend_hallmarks",
    "load_hallmarks",
    "load_model",
    "load_people",
    "measure_performance",
    "save_model",
    "to_saved",
    "train",
]
