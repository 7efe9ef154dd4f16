"""What a selector is given."""

from dataclasses import dataclass

import numpy as np

from .alterations import Alterations


@dataclass(frozen=True)
class Task:
    """Training samples only. A selector returns columns, best first, that cover `depth` genes if it can."""

    data: Alterations
    truth: np.ndarray  # class numbers
    classes: int
    inputs: str
    genes: np.ndarray  # those that may be chosen
    required: np.ndarray
    depth: int
    seed: int
