"""Open what people point us at: files, folders, `.gz`, `.zip` and standard input."""

import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import IO, cast

from msgspec import Struct

from ..core.errors import RenderJournalError, reason
from .lines import CHUNK_BYTES, Notify
from .listing import is_log_name, logs_in, rotation_order

STDIN = "-"
MAX_UNPACKED_BYTES = 2 * 2**30
_TOO_BIG = f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB"
_CHUNKS_PER_OPEN = 8
_BEST_RATIO = 1032  # of deflate
Paths = Sequence[str | os.PathLike[str]]


class Source(Struct):
    name: str
    size: int
    named: bool
    """The user named it, or the archive that holds it; it did not just lie in a folder."""
    open_packed: Callable[[], AbstractContextManager[IO[bytes]]] | None = None

    def chunks(self, limit: int | None = None) -> Iterator[bytes]:
        """Raises `RenderJournalError` at the point where the source turns out to be broken."""
        try:
            yield from self._packed_chunks(self.open_packed) if self.open_packed else self._file_chunks(limit)
        except (OSError, EOFError, zlib.error, ValueError) as error:
            raise _unreadable(self.name, reason(error)) from None

    def _file_chunks(self, limit: int | None) -> Iterator[bytes]:
        offset, inode, end = 0, None, self.size if limit is None else limit
        while offset < end:
            # Windows cannot rotate a file that we hold, so we let go of it every few milliseconds.
            with open(self.name, "rb", buffering=0) as file:
                current = os.fstat(file.fileno()).st_ino
                if inode not in (None, current):
                    raise ValueError("it was rotated while it was read; run this again")
                inode = current
                file.seek(offset)
                for _ in range(_CHUNKS_PER_OPEN):
                    if not (chunk := file.read(min(CHUNK_BYTES, end - offset))):
                        return
                    offset += len(chunk)
                    yield chunk

    def _packed_chunks(self, opener: Callable[[], AbstractContextManager[IO[bytes]]]) -> Iterator[bytes]:
        unpacked = 0
        with opener() as stream:
            while chunk := stream.read(CHUNK_BYTES):
                unpacked += len(chunk)
                if unpacked > MAX_UNPACKED_BYTES:
                    raise ValueError(_TOO_BIG)
                yield chunk


def find_sources(paths: Paths, report: Notify, notify: Notify) -> list[Source]:
    """Everything to read, oldest rotation first. `report` hears of named paths that cannot be read."""
    found: dict[str, Source] = {}

    def add(path: str, *, named: bool) -> None:
        try:
            if path != STDIN and named and os.path.isdir(path):
                for inner in logs_in(path):
                    add(inner, named=False)
            else:
                for source in _sources_in(path, named):
                    found.setdefault(os.path.abspath(source.name), source)
        except (OSError, ValueError) as error:
            (report if named else notify)(str(_unreadable(path, reason(error))))

    for path in paths:
        add(os.fspath(path), named=True)
    return sorted(found.values(), key=lambda source: rotation_order(source.name))


def _sources_in(path: str, named: bool) -> list[Source]:
    if path == STDIN:
        return [Source("<stdin>", 0, named, lambda: nullcontext(sys.stdin.buffer))]
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is a pipe or a device; to read a stream, give - as the path")
    if path.lower().endswith(".gz"):
        import gzip

        _refuse_a_bomb(path, status.st_size)
        return [Source(path, status.st_size, named, lambda: cast("IO[bytes]", gzip.open(path)))]
    if not path.lower().endswith(".zip"):
        return [Source(path, status.st_size, named)]
    with _zip_errors():
        import zipfile

        with zipfile.ZipFile(path) as archive:
            members = [each for each in archive.infolist() if is_log_name(each.filename.rpartition("/")[2])]
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise ValueError(_TOO_BIG)
    if not members and named:
        raise ValueError("it holds no .log or .txt file")
    return [
        Source(
            f"{path}/{member.filename}", member.file_size, named, partial(_open_member, path, member.filename)
        )
        for member in members
    ]


def _refuse_a_bomb(path: str, size: int) -> None:
    """A `.gz` does not tell its true size. One that swells alarmingly is measured before it is parsed."""
    import gzip

    if size * _BEST_RATIO <= MAX_UNPACKED_BYTES:
        return
    # Whatever is broken in it is reported when it is read.
    with open(path, "rb") as packed, gzip.open(packed) as stream, suppress(OSError, EOFError, zlib.error):
        while stream.read(16 * 2**20) and stream.tell() * size > MAX_UNPACKED_BYTES * packed.tell() / 4:
            if stream.tell() > MAX_UNPACKED_BYTES:
                raise ValueError(_TOO_BIG)


@contextmanager
def _open_member(path: str, member: str) -> Iterator[IO[bytes]]:
    import gzip
    import zipfile

    with _zip_errors(), zipfile.ZipFile(path) as archive, archive.open(member) as stream:
        yield cast("IO[bytes]", gzip.open(stream)) if member.lower().endswith(".gz") else stream  # noqa: SIM115


@contextmanager
def _zip_errors() -> Iterator[None]:
    from zipfile import BadZipFile

    try:
        yield
    except (BadZipFile, RuntimeError) as error:  # the latter for a password or an unknown compression
        raise ValueError(f"broken or locked archive ({error})") from None


def _unreadable(name: str, why: str) -> RenderJournalError:
    return RenderJournalError(f"Cannot read {name}: {why}")
