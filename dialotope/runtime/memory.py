"""What glibc does with the memory of freed tensors. Other C libraries are left as they are."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # `mallopt`'s numbers for these settings
_KEPT_BYTES = 1 << 29


def _has_glibc() -> bool:
    return platform.libc_ver()[0] == "glibc"


def release_memory() -> None:
    """glibc keeps freed tensors' memory where small objects lie among it, and a long run would double in size."""
    if _has_glibc():
        ctypes.CDLL(None).malloc_trim(0)


def reuse_memory() -> None:
    """Spares a process that keeps no results from asking the system for the same pages again. It cannot be undone."""
    if _has_glibc():
        ctypes.CDLL(None).mallopt(_MMAP_MAX, 0)
        ctypes.CDLL(None).mallopt(_TRIM_THRESHOLD, _KEPT_BYTES)
