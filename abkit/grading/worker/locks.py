"""Let `multiprocessing` work where its usual locks, files in /dev/shm, are out of reach."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing
from typing import Any

_SemLock = _multiprocessing.SemLock
_pages: list[mmap.mmap] = []


class _UnnamedSemLock:
    SEM_VALUE_MAX = _SemLock.SEM_VALUE_MAX

    def __new__(cls, kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
        _pages.append(page := mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
        return _SemLock._rebuild(address, kind, most, None)


def use_unnamed_semaphores() -> None:
    """Keep each lock in shared memory with no name, which forked children inherit."""
    multiprocessing.set_start_method("fork")
    _multiprocessing.SemLock = _UnnamedSemLock
