"""Open a log without getting in its writer's way, and read parts of it.

Every log is opened here. On Windows a handle from Python's `open` stops Claude from rotating the file.
"""

import os
import sys
from typing import BinaryIO

_BLOCK_BYTES = 120 * 1024
_LONGEST_LOOK_BACK = 1 << 20

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _GENERIC_READ = 0x8000_0000
    _SHARE_READ_WRITE_DELETE = 0x7
    _OPEN_EXISTING = 3
    _create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _create_file.restype = wintypes.HANDLE
    _create_file.argtypes = (
        *(wintypes.LPCWSTR, wintypes.DWORD, wintypes.DWORD, wintypes.LPVOID),
        *(wintypes.DWORD, wintypes.DWORD, wintypes.HANDLE),
    )

    def _open_shared(path: str, flags: int) -> int:
        handle = _create_file(path, _GENERIC_READ, _SHARE_READ_WRITE_DELETE, None, _OPEN_EXISTING, 0, None)
        if handle == wintypes.HANDLE(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)

else:

    def _open_shared(path: str, flags: int) -> int:
        return os.open(path, flags)


def open_log(path: str) -> BinaryIO:
    """Open a file for reading, while others may still write, rename and delete it."""
    return open(path, "rb", opener=_open_shared)


def inode_of(status: os.stat_result) -> str:
    """Return a file's id as text, since Windows has 128-bit ids. Some network drives give every file 0."""
    return str(status.st_ino)


def read_range(file: BinaryIO, start: int, end: int) -> bytes:
    """Read the bytes from `start` up to `end`, or up to the end of the file."""
    file.seek(start)
    return file.read(end - start)


def line_start(file: BinaryIO, offset: int) -> int:
    """Find the start of the line that `offset` is in."""
    for window in (4096, _LONGEST_LOOK_BACK):
        floor = max(0, offset - window)
        newline = read_range(file, floor, offset).rfind(b"\n")
        if newline >= 0 or floor == 0:
            return floor + newline + 1
    return offset


def count_newlines(data: bytes) -> int:
    """Count the newlines. `replace` uses memchr, so this is three times as fast as `count`."""
    return len(data) - len(data.replace(b"\n", b""))


def count_lines(file: BinaryIO, end: int, start: int = 0) -> int:
    """Count the lines that end between two offsets."""
    blocks = (read_range(file, at, min(end, at + _BLOCK_BYTES)) for at in range(start, end, _BLOCK_BYTES))
    return sum(map(count_newlines, blocks))
