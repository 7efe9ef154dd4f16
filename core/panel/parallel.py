"""Running like pieces of work side by side."""

from collections.abc import Callable, Sequence
from typing import Any

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from ..progress import Progress

MOST_THREADS = 4


def in_parallel(work: Callable[[Any], Any], items: Sequence[Any], progress: Progress, doing: str) -> list[Any]:
    """Each item's result, in order. Threads share the matrices, and one BLAS thread each keeps results repeatable."""
    progress(0, doing)
    results = []
    with threadpool_limits(1):
        pool = Parallel(min(MOST_THREADS, cpu_count()), prefer="threads", return_as="generator")
        for result in pool(delayed(work)(item) for item in items):
            results.append(result)
            progress(len(results) / len(items), f"{doing}: {len(results)} of {len(items)}")
    return results
