"""Threads for the work that BLAS does not do, under the limit that the user set for BLAS."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Block = TypeVar("Block")
Result = TypeVar("Result")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """Return the number of threads that BLAS may use at the moment."""
    return min((library.num_threads for library in _blas().lib_controllers), default=1)


def serial_blas(condition: bool = True) -> AbstractContextManager[Any]:
    """Keep BLAS on one thread, which is faster for small matrices."""
    return _blas().limit(limits=1 if condition else None)


def map_blocks(
    work: Callable[[Block], Result], blocks: Iterable[Block], most_threads: int = 16
) -> Iterator[Result]:
    """Yield ``work(block)`` in order, so that sums do not depend on the number of threads."""
    blocks = list(blocks)
    workers = min(thread_count(), len(blocks), most_threads)
    if workers <= 1:
        yield from map(work, blocks)
        return
    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(work, blocks)


def for_blocks(work: Callable[[slice], None], blocks: Iterable[slice]) -> None:
    """Run ``work`` on every block."""
    list(map_blocks(work, blocks))
