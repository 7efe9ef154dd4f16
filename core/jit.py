"""Compiling hot loops."""

from collections.abc import Callable
from typing import Any

import numba


def jit(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile with numba, release the GIL, and keep the machine code between runs."""
    # The library is imported as `core` and as `tumorlens.core`. Numba names its cache files after the qualified
    # name and re-imports the module recorded in them, so each spelling needs files of its own.
    function.__qualname__ = f"{function.__module__}.{function.__qualname__}"
    return numba.njit(cache=True, nogil=True)(function)
