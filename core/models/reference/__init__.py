"""The shipped model: one network for each kind of assay, calibrated for each combination of inputs."""

from .assays import Assay
from .model import ReferenceModel

__all__ = ["Assay", "ReferenceModel"]
