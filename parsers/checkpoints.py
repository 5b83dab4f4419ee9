"""A place in a log file that can be found again after the file is renamed, copied or replaced."""

import os
import zlib
from typing import BinaryIO

from msgspec import Struct

from .files import inode_of, read_range

_SAMPLE_BYTES = 512


class Checkpoint(Struct, frozen=True):
    """Holds a checksum and no text, so it can be saved without redaction."""

    path: str
    inode: str
    offset: int
    checksum: int
    """Of the file's first bytes and of those just before `offset`."""

    @classmethod
    def at(cls, path: str, file: BinaryIO, offset: int) -> "Checkpoint":
        """Make the checkpoint for `offset` in an open file."""
        return cls(path, inode_of(os.fstat(file.fileno())), offset, _checksum(file, offset))

    def fits(self, file: BinaryIO) -> bool:
        """Tell whether the file still has these bytes. After a truncation it has not, even if it regrew."""
        return (
            os.fstat(file.fileno()).st_size >= self.offset and _checksum(file, self.offset) == self.checksum
        )


def _checksum(file: BinaryIO, offset: int) -> int:
    size = min(offset, _SAMPLE_BYTES)
    return zlib.crc32(read_range(file, 0, size) + read_range(file, offset - size, offset))
