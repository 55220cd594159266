"""The `geolwp` command as a process of its own."""

import ctypes
import gc
import os
import sys
from contextlib import suppress

from geolwp.cli import main

# glibc's M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD and M_ARENA_MAX.
_MALLOC = {-1: 128 << 20, -2: 16 << 20, -3: 32 << 20, -8: 1}


def _reuse_freed_memory() -> None:
    """glibc would hand each block's arrays back to the system, and wait for them to be zeroed."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            for option, value in _MALLOC.items():
                ctypes.CDLL(None).mallopt(option, value)


def start() -> None:
    # Imports make most of our objects. Searching them for cycles, then and at exit, would take a
    # quarter of a small job's time.
    gc.set_threshold(100_000)
    _reuse_freed_memory()
    # Each copy of OpenBLAS would keep the other cores spinning for a tenth of a second as it loads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # cycles, as a power of two
    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    start()
