"""Print each speed and memory target beside its measurement."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import sklearn

from lssvm_core.solvers.threads import thread_count

from .cases import Measurement, deviation_on_repeated_sites, hold_out, single_fit


def isolated(case: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
        return process.submit(case, *arguments).result()


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def compare(work: str, ours: Measurement, peer: Measurement, target: float) -> None:
    ratio, deviation = peer.seconds / ours.seconds, np.abs(ours.answer - peer.answer).max()
    print(
        f"{work}: {ours.seconds:.3f} s against {peer.seconds:.2f} s, {ratio:.1f}x "
        f"(target {target}x, {verdict(ratio >= target)}); deviation {deviation:.0e}",
        flush=True,
    )


def main() -> None:
    print(f"scikit-learn {sklearn.__version__}, {thread_count()} threads, medians of the repeats")

    print("\nFit and 2000 predictions at n = 8000, against KernelRidge")
    peers = {dim: isolated(single_fit, True, 8000, dim, 3) for dim in (2, 8)}
    for dim, target in ((2, 50), (8, 4)):
        ours = isolated(single_fit, False, 8000, dim, 5)
        compare(f"d = {dim}", ours, peers[dim], target)
    share = ours.megabytes / peers[8].megabytes
    print(
        f"d = 8: {ours.megabytes:.0f} MB against {peers[8].megabytes:.0f} MB, "
        f"{share:.2f} of it (target 1/3, {verdict(share <= 1 / 3)})"
    )

    print("\nHold-out at n = 4000 over 10 widths and 20 lams, against GridSearchCV")
    for dim, target in ((1, 300), (2, 20), (8, 25)):
        ours, peer = (isolated(hold_out, peer, 4000, dim, 1 if peer else 5) for peer in (0, 1))
        compare(f"d = {dim}", ours, peer, target)

    print("\nLarge fits, in units of KernelRidge's time at n = 8000, d = 2")
    for n, dim, most in ((10**7, 1, 0.5), (10**7, 2, 2), (10**6, 3, 4)):
        tenth, ours = (isolated(single_fit, False, size, dim, 3) for size in (n // 10, n))
        ratio = ours.seconds / peers[2].seconds
        print(
            f"n = {n:.0e}, d = {dim}: {ours.seconds:.2f} s, {ratio:.2f} units "
            f"(target {most}, {verdict(ratio <= most)}); {ours.megabytes:.0f} MB beyond the "
            f"data (target 1000, {verdict(ours.megabytes < 1000)}); "
            f"{ours.seconds / tenth.seconds:.1f}x the time of n / 10; "
            f"deviation on repeated sites {isolated(deviation_on_repeated_sites, n, dim):.0e}",
            flush=True,
        )


if __name__ == "__main__":
    main()
