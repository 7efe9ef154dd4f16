import re

import numpy as np
import pytest
from scipy import LowLevelCallable, linalg
from scipy.linalg import cython_lapack

from tumorlens.core.runtime import lapack


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_routines_agree_with_scipy_and_refuse_what_it_refuses(dtype):
    rows = np.random.default_rng(0).random((40, 60), dtype)
    matrix = rows @ rows.T
    factor = np.triu(lapack.cholesky(np.triu(matrix)))
    np.testing.assert_allclose(factor, linalg.cholesky(matrix), atol=1e-4)
    np.testing.assert_allclose(lapack.inverse_of_triangle(factor[10:, 10:]) @ factor[10:, 10:], np.eye(30), atol=1e-4)
    quotient = lapack.divided_by_triangle(rows.T, factor + np.tril(matrix, -1))
    np.testing.assert_allclose(quotient, linalg.solve_triangular(factor, rows, trans="T").T, atol=1e-4)
    with pytest.raises(np.linalg.LinAlgError):
        lapack.cholesky(-matrix)


@pytest.mark.parametrize("precision", "sd")
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("potrf", "char int matrix int int"),
        ("trtri", "char char int matrix int int"),
        ("trtrs", "char char char int int matrix int matrix int int"),
    ],
)
def test_scipy_declares_the_routines_as_we_call_them(precision, name, arguments):
    """A build with 64-bit integers, or with string lengths, would read past our arguments."""
    signature = LowLevelCallable.from_cython(cython_lapack, precision + name).signature
    pointers = ", ".join(f"{kind} *" for kind in arguments.split())
    assert re.sub(rf"\w+_{precision} ", "matrix ", signature) == f"void ({pointers})"
