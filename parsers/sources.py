"""Open what people point us at: files, folders, `.gz`, `.zip` and `.tar.gz` archives, and standard input."""

import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from typing import IO, cast

from msgspec import Struct

from ..core.errors import RenderJournalError, reason
from .files import inode_of, open_log
from .lines import CHUNK_BYTES
from .listing import TAR_ARCHIVES, base_name, is_log_name, logs_in, rotation_order

STDIN = "-"
MAX_UNPACKED_BYTES = 2 * 2**30
_TOO_BIG = f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB"
_BEST_RATIO = 1032  # of deflate
_BROKEN = (OSError, EOFError, zlib.error, ValueError)
Paths = Sequence[str | os.PathLike[str]]
Part = tuple[int, int]
"""The offsets at which a part of a file starts and ends."""
Opener = Callable[[], AbstractContextManager[IO[bytes]]]


class Source(Struct):
    """One file to read, which may lie in an archive."""

    name: str
    size: int
    named: bool
    """The user named it, or the archive that holds it; it did not just lie in a folder."""
    open_packed: Opener | None = None
    """Set unless it is a plain file, in which we can seek."""
    inode: str = ""

    def chunks(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        """Yield its bytes. Only the last chunk is short, and it may be empty.

        Raises `RenderJournalError` at the point where the source turns out to be broken.
        """
        try:
            if self.open_packed:
                yield from _unpacked_chunks(self.open_packed)
            else:
                yield from self._file_chunks(start, self.size if end is None else end)
        except _BROKEN as error:
            raise unreadable(self.name, error) from None

    def _file_chunks(self, start: int, end: int) -> Iterator[bytes]:
        with open_log(self.name) as file:
            if inode_of(os.fstat(file.fileno())) != self.inode:
                raise ValueError("it was rotated during the scan; run this again")
            file.seek(start)
            for offset in range(start, end + 1, CHUNK_BYTES):
                yield file.read(min(CHUNK_BYTES, end - offset))


def _unpacked_chunks(opener: Opener) -> Iterator[bytes]:
    with opener() as stream:
        for _ in range(MAX_UNPACKED_BYTES // CHUNK_BYTES + 1):
            chunk = stream.read(CHUNK_BYTES)
            yield chunk
            if not chunk:
                return
    raise ValueError(_TOO_BIG)


@contextmanager
def open_sources(
    paths: Paths, report: Callable[[Source, RenderJournalError], None]
) -> Iterator[list[Source]]:
    """Give everything to read, oldest rotation first. `report` is called for each unreadable path."""
    found: dict[str, Source] = {}

    def add(path: str, *, named: bool) -> None:
        try:
            if path != STDIN and named and os.path.isdir(path):
                for inner in logs_in(path):
                    add(inner, named=False)
            else:
                for source in _sources_in(path, named, unpacked):
                    found.setdefault(os.path.abspath(source.name), source)
        except _BROKEN as error:
            report(Source(path, 0, named), unreadable(path, error))

    with ExitStack() as unpacked:
        for path in paths:
            add(os.fspath(path), named=True)
        yield sorted(found.values(), key=lambda source: rotation_order(source.name))


def _sources_in(path: str, named: bool, unpacked: ExitStack) -> list[Source]:
    if path == STDIN:
        return [Source("<stdin>", 0, named, lambda: nullcontext(sys.stdin.buffer))]
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is a pipe or a device; to read a stream, give - as the path")
    name = path.lower()
    if name.endswith((".gz", ".tgz")):
        _refuse_a_bomb(path, status.st_size)
    if name.endswith(TAR_ARCHIVES):
        members = _tar_members(path, unpacked)
    elif name.endswith(".zip"):
        members = _zip_members(path, unpacked)
    elif name.endswith(".gz"):
        return [Source(path, status.st_size, named, partial(_gunzipped, partial(open_log, path)))]
    else:
        return [Source(path, status.st_size, named, inode=inode_of(status))]
    if sum(size for _, size, _ in members) > MAX_UNPACKED_BYTES:
        raise ValueError(_TOO_BIG)
    if not members and named:
        raise ValueError("it holds no .log or .txt file")
    return [
        Source(
            f"{path}/{inner}", size, named, partial(_gunzipped, opener) if inner.endswith(".gz") else opener
        )
        for inner, size, opener in members
    ]


def _zip_members(path: str, unpacked: ExitStack) -> list[tuple[str, int, Opener]]:
    import zipfile

    # RuntimeError is for a password or an unknown compression.
    errors = partial(_archive_errors, zipfile.BadZipFile, RuntimeError)

    @contextmanager
    def open_member(member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        with errors(), archive.open(member) as stream:
            yield stream

    with errors():
        archive = zipfile.ZipFile(unpacked.enter_context(open_log(path)))
    logs = [each for each in archive.infolist() if is_log_name(base_name(each.filename))]
    return [(each.filename, each.file_size, partial(open_member, each)) for each in logs]


def _tar_members(path: str, unpacked: ExitStack) -> list[tuple[str, int, Opener]]:
    """Members are read in the order of rotation, so the archive is first decompressed to a file."""
    import tarfile
    import tempfile

    @contextmanager
    def open_member(member: tarfile.TarInfo) -> Iterator[IO[bytes]]:
        with _archive_errors(tarfile.TarError):
            yield cast("IO[bytes]", archive.extractfile(member))

    if path.lower().endswith(".tar"):
        plain: IO[bytes] = unpacked.enter_context(open_log(path))
    else:
        plain = unpacked.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        plain.writelines(_unpacked_chunks(partial(_gunzipped, partial(open_log, path))))
        plain.seek(0)
    with _archive_errors(tarfile.TarError):
        archive = tarfile.TarFile(fileobj=plain)
        logs = [each for each in archive if each.isfile() and is_log_name(base_name(each.name))]
    return [(each.name.removeprefix("./"), each.size, partial(open_member, each)) for each in logs]


@contextmanager
def _gunzipped(opener: Opener) -> Iterator[IO[bytes]]:
    import gzip

    with opener() as packed, gzip.open(packed) as stream:
        yield cast("IO[bytes]", stream)


def _refuse_a_bomb(path: str, size: int) -> None:
    """A `.gz` does not tell its true size. One that swells alarmingly is measured before it is parsed."""
    import gzip

    if size * _BEST_RATIO <= MAX_UNPACKED_BYTES:
        return
    # Whatever is broken in it is reported when it is read.
    with open_log(path) as packed, gzip.open(packed) as stream, suppress(OSError, EOFError, zlib.error):
        while stream.read(16 * 2**20) and stream.tell() * size > MAX_UNPACKED_BYTES * packed.tell() / 4:
            if stream.tell() > MAX_UNPACKED_BYTES:
                raise ValueError(_TOO_BIG)


@contextmanager
def _archive_errors(*errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise ValueError(f"broken or locked archive ({error})") from None


def unreadable(name: str, error: BaseException) -> RenderJournalError:
    """Word the error for a file that cannot be read."""
    return RenderJournalError(f"Cannot read {name}: {reason(error)}")
