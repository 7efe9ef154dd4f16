"""Three slow LAPACK routines without the GIL, which SciPy's own wrappers hold, so that folds can share the cores."""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np


def cholesky(matrix: np.ndarray) -> np.ndarray:
    """The upper factor, from the upper triangle. A column-major matrix has that triangle overwritten.

    >>> np.triu(cholesky(np.array([[4.0, 2.0], [2.0, 10.0]]))).tolist()
    [[2.0, 1.0], [0.0, 3.0]]
    """
    factor, size = np.asfortranarray(matrix), _side(matrix)
    _call("potrf", factor.dtype, b"U", size, factor, size)
    return factor


def inverse_of_triangle(matrix: np.ndarray) -> np.ndarray:
    """A copy with its upper triangle inverted."""
    inverse, size = matrix.copy(order="F"), _side(matrix)
    _call("trtri", inverse.dtype, b"U", b"N", size, inverse, size)
    return inverse


def divided_by_triangle(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`rows` times the inverse of the matrix's upper triangle.

    >>> divided_by_triangle(np.array([[2.0, 4.0]]), np.array([[2.0, 1.0], [9.0, 3.0]])).tolist()
    [[1.0, 1.0]]
    """
    size = _side(matrix)
    quotient = np.array(rows, matrix.dtype, order="C").reshape(len(rows), size)
    _call("trtrs", matrix.dtype, b"U", b"T", b"N", size, len(rows), np.asfortranarray(matrix), size, quotient, size)
    return quotient


def _side(matrix: np.ndarray) -> int:
    if matrix.shape != (len(matrix), len(matrix)):
        raise ValueError("the matrix is not square")
    return len(matrix)


def _call(name: str, dtype: np.dtype, *arguments: bytes | int | np.ndarray) -> None:
    """LAPACK takes every argument by address, and reports through one more."""
    info = ctypes.c_int()
    values = [ctypes.byref(ctypes.c_int(x)) if isinstance(x, int) else x for x in arguments]
    addresses = [*(x.ctypes.data if isinstance(x, np.ndarray) else x for x in values), ctypes.byref(info)]
    _routine({"float32": "s", "float64": "d"}[dtype.name] + name, len(addresses))(*addresses)
    if info.value:
        raise np.linalg.LinAlgError(f"{name} failed at row {info.value}")


@cache
def _routine(name: str, arguments: int) -> Callable[..., None]:
    """SciPy publishes each routine's address for compiled code, in a capsule."""
    from scipy import LowLevelCallable
    from scipy.linalg import cython_lapack

    routine = LowLevelCallable.from_cython(cython_lapack, name)
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = address_of(("PyCapsule_GetPointer", ctypes.pythonapi))(routine.function, routine.signature.encode())
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(address)
