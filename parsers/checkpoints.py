"""A place in a log file that can be found again after the file is renamed, copied or replaced."""

import os
import zlib
from typing import BinaryIO

from msgspec import Struct

from .lines import count_newlines

_SAMPLE_BYTES = 512
_LOOK_BACK = 1 << 20


class Checkpoint(Struct, frozen=True):
    """Holds a checksum and no text, so it can be saved without redaction."""

    path: str
    inode: str
    offset: int
    checksum: int
    """Of the file's first bytes and of those just before `offset`."""

    @classmethod
    def at(cls, path: str, file: BinaryIO, offset: int) -> "Checkpoint":
        return cls(path, inode_of(os.fstat(file.fileno())), offset, _checksum(file, offset))

    def fits(self, file: BinaryIO) -> bool:
        """False once the file was truncated, even if it has grown past the mark again."""
        return (
            os.fstat(file.fileno()).st_size >= self.offset and _checksum(file, self.offset) == self.checksum
        )


def inode_of(status: os.stat_result) -> str:
    # Text, as Windows has 128-bit file ids. Some network drives have none, and give every file 0.
    return str(status.st_ino)


def line_start(file: BinaryIO, offset: int) -> int:
    """The start of the line that `offset` is in."""
    for window in (4096, _LOOK_BACK):
        floor = max(0, offset - window)
        newline = read_range(file, floor, offset).rfind(b"\n")
        if newline >= 0 or floor == 0:
            return floor + newline + 1
    return offset


def read_range(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(end - start)


def count_lines(file: BinaryIO, end: int) -> int:
    return sum(
        count_newlines(read_range(file, at, min(end, at + _LOOK_BACK))) for at in range(0, end, _LOOK_BACK)
    )


def _checksum(file: BinaryIO, offset: int) -> int:
    size = min(offset, _SAMPLE_BYTES)
    return zlib.crc32(read_range(file, 0, size) + read_range(file, offset - size, offset))
