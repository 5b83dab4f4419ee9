"""Follow files as they grow, through rotation and truncation, without holding any of them open."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import BinaryIO, Generic, TypeVar

from ..core.errors import RenderJournalError
from ..core.witnesses import Gap, GapReason
from .checkpoints import Checkpoint
from .claude.prefix import PREFIX
from .files import count_lines, inode_of, line_start, open_log, read_range
from .lines import CHUNK_BYTES, LineReader, Notify
from .listing import family_of
from .sources import unreadable
from .watched import watched_files

T = TypeVar("T")

_CONTEXT_BYTES = 64 * 1024
_BYTES_PER_POLL = 4 * 2**20
_LOST_REMEMBERED = 64
_HOT_FILES = 6


class _Followed(Generic[T]):
    """A file, and how far it has been read."""

    def __init__(self, checkpoint: Checkpoint, reader: LineReader[T] | None = None) -> None:
        self.checkpoint = checkpoint
        self.reader = reader
        """None until the file first grows: most files never do."""
        self.seen: tuple[str, int, int] | None = None
        """Its state when it was last read to its end."""
        self.peeked: list[T] | None = None
        """The items of its unfinished last line, once they have been asked for."""


class Tailer(Generic[T]):
    """Each `poll` returns what was written since the last one, or since the checkpoints."""

    def __init__(
        self,
        paths: Sequence[str],
        checkpoints: Sequence[Checkpoint],
        make_reader: Callable[[str], LineReader[T]],
        notify: Notify,
        *,
        numbered: bool = True,
    ) -> None:
        self.paths = paths
        self.files: dict[str, os.stat_result] = {}
        self.behind = False
        """The last poll left something unread, so the next should not wait."""
        self._make_reader = make_reader
        self._notify = notify
        self._numbered = numbered
        self._followed: dict[str, _Followed[T]] = {
            checkpoint.path: _Followed(checkpoint) for checkpoint in checkpoints
        }
        self._lost: deque[_Followed[T]] = deque(maxlen=_LOST_REMEMBERED)
        self._draining = False
        self._hot: list[str] = []
        self._unreadable: set[str] = set()
        self._missing: dict[_Followed[T], Gap] = {}
        """Files that went away and have not turned up under another name."""
        self._cut: set[str] = set()

    @property
    def readers(self) -> list[LineReader[T]]:
        """Those of the files that have grown."""
        return [each.reader for each in self._followed.values() if each.reader]

    @property
    def gaps(self) -> list[Gap]:
        """Everything since the checkpoints that could not be read."""
        unknown = (reader.file for reader in self.readers if reader.offset > 0 and not reader.is_recognised)
        gaps = [
            *self._missing.values(),
            *(Gap("unreadable", name) for name in sorted(self._unreadable)),
            *(Gap("cut", name) for name in sorted(self._cut)),
            *(Gap("unrecognised", name) for name in unknown),
        ]
        return list(dict.fromkeys(gaps))

    def has_news(self) -> bool:
        """Take a cheap look at the few files that are likely to change."""
        try:
            return any(_state(os.stat(name)) != _state(self.files[name]) for name in self._hot)
        except OSError:
            return True

    def poll(self) -> list[T]:
        """Return what has been written since the last call."""
        self.files = watched_files(self.paths)
        newest = sorted(self.files, key=lambda name: self.files[name].st_mtime)[-_HOT_FILES:]
        self._hot = [name for name in self.files if name in newest or name.endswith("claude.ai-web.log")]
        self.behind = False
        self._set_aside_replaced()
        items: list[T] = []
        held_up = previous = ""
        for name, status in self.files.items():
            followed = self._followed.get(name)
            if (not followed or followed.seen != _state(status)) and family_of(name) != held_up:
                earlier = self._followed.get(previous) if family_of(previous) == family_of(name) else None
                if not self._read_safely(name, status, earlier, items):
                    held_up, self.behind = family_of(name), True  # its newer rotations must wait their turn
            previous = name
        return items

    def drain(self) -> list[T]:
        """Return everything up to the end, the unfinished last lines included, as a scan would read it."""
        self._draining = True
        items = self.poll()
        while self.behind:
            items += self.poll()
        for followed in (*self._lost, *self._followed.values()):
            items += followed.reader.finish() if followed.reader else []
        return items

    def unfinished(self) -> list[T]:
        """Return the items of last lines that have no newline yet. A poll gives them again once they have."""
        items: list[T] = []
        for name, followed in self._followed.items():
            if followed.reader and followed.reader.has_unfinished_line:
                with suppress(OSError, RenderJournalError), open_log(name) as file:
                    if followed.peeked is None and followed.checkpoint.fits(file):
                        followed.peeked = self._reader_at(name, file, followed.checkpoint.offset).finish()
                items += followed.peeked or []
        return items

    def _set_aside_replaced(self) -> None:
        """Before any file is read, so that a copy can take over from the file that it was copied from."""
        names = set(self._followed)
        for name, followed in list(self._followed.items()):
            loss = _loss_of(followed, self.files.get(name))
            if loss is None:
                continue
            self._lost.appendleft(self._followed.pop(name))
            # Rotation deletes the oldest archive, to which nothing has been written.
            is_archive = name != family_of(name) and family_of(name) in names
            if not is_archive or (followed.reader and followed.seen is None):
                self._missing[followed] = Gap(loss, name)

    def _read_safely(
        self, name: str, status: os.stat_result, earlier: _Followed[T] | None, items: list[T]
    ) -> bool:
        """Returns False if the file changed under us or has more, so that it must be read again."""
        try:
            with open_log(name) as file:
                if inode_of(os.fstat(file.fileno())) != inode_of(status):
                    return False
                followed = self._followed.get(name) or self._identify(name, file, earlier, items)
                is_done = not followed or self._read(followed, name, file, status, items)
        except FileNotFoundError:
            return False
        except (OSError, RenderJournalError) as error:
            if name not in self._unreadable:
                self._unreadable.add(name)
                self._notify(str(unreadable(name, error) if isinstance(error, OSError) else error))
            return True
        self._unreadable.discard(name)  # it was only locked for a moment
        return is_done

    def _identify(
        self, name: str, file: BinaryIO, earlier: _Followed[T] | None, items: list[T]
    ) -> _Followed[T] | None:
        """A file under a name that we do not follow: an old one renamed or copied, or a new one."""
        followed = (
            self._renamed(name, file) or self._copied(name, file) or self._new(name, file, earlier, items)
        )
        if followed:
            self._followed[name] = followed
        return followed

    def _renamed(self, name: str, file: BinaryIO) -> _Followed[T] | None:
        inode = inode_of(os.fstat(file.fileno()))
        for lost in sorted(self._lost, key=lambda lost: lost.checkpoint.inode != inode):
            old = lost.checkpoint
            may_be_copy = old.offset > 0 and family_of(old.path) == family_of(name)
            if (old.inode == inode or may_be_copy) and old.fits(file):
                self._lost.remove(lost)
                if old.inode == inode:  # a copy lacks what was written between copying and truncating
                    self._missing.pop(lost, None)
                if name in (f"{old.path}.1", f"{old.path.removesuffix('.log')}1.log"):
                    self._notify(f"{os.path.basename(old.path)} rotated to {os.path.basename(name)}.")
                return lost
        return None

    def _copied(self, name: str, file: BinaryIO) -> _Followed[T] | None:
        """A copy of a file that we still follow, which will give us every line in it."""
        original = self._followed.get(family_of(name))
        if original and original.checkpoint.offset and original.checkpoint.fits(file):
            return _Followed(Checkpoint.at(name, file, os.fstat(file.fileno()).st_size))
        return None

    def _new(
        self, name: str, file: BinaryIO, earlier: _Followed[T] | None, items: list[T]
    ) -> _Followed[T] | None:
        opening = read_range(file, 0, 256)
        may_grow = name == family_of(name) and not self._draining
        if may_grow and len(opening) < 256 and b"\n" not in opening and self._awaits_end_of_line(name):
            return None  # too little to tell whether it finishes the old file's last line
        reader, start = self._make_reader(name), Checkpoint.at(name, file, 0)
        in_place = (
            each
            for each in self._lost
            if (each.checkpoint.path, each.checkpoint.inode) == (name, start.inode)
        )
        truncated = next(in_place, None)
        if truncated and truncated.reader:
            self._notify(f"{os.path.basename(name)} was truncated.")
            items += truncated.reader.finish()
        elif earlier and earlier.reader:
            if PREFIX.match(opening):
                items += earlier.reader.finish()
            reader.continue_from(earlier.reader)
        return _Followed(start, reader)

    def _awaits_end_of_line(self, name: str) -> bool:
        relatives = (
            each for each in self._followed.values() if family_of(each.checkpoint.path) == family_of(name)
        )
        return any(each.reader and each.reader.has_unfinished_line for each in relatives)

    def _read(
        self, followed: _Followed[T], name: str, file: BinaryIO, status: os.stat_result, items: list[T]
    ) -> bool:
        offset = followed.checkpoint.offset
        if not followed.checkpoint.fits(file):
            return False
        if followed.reader is None and (status.st_size > offset or name != followed.checkpoint.path):
            followed.reader = self._reader_at(name, file, offset)
        end = min(status.st_size, offset + _BYTES_PER_POLL)
        if followed.reader:
            followed.reader.file = name
            for start in range(offset, end, CHUNK_BYTES):
                chunk = read_range(file, start, min(end, start + CHUNK_BYTES))
                offset += len(chunk)
                items += followed.reader.feed(chunk)
            if followed.reader.has_cut_record:
                self._cut.add(name)
        followed.checkpoint, followed.peeked = Checkpoint.at(name, file, offset), None
        followed.seen = _state(status) if end == status.st_size else None
        return followed.seen is not None

    def _reader_at(self, name: str, file: BinaryIO, offset: int) -> LineReader[T]:
        """A reader that knows what a scan would know here: the file's kind, the line, the open requests."""
        reader = self._make_reader(name)
        start = 0
        if reader.prepare_to_skip(read_range(file, 0, min(offset, _CONTEXT_BYTES))):
            start = line_start(file, max(0, offset - _CONTEXT_BYTES))
        reader.offset = start
        reader.line = 1 + count_lines(file, start) if self._numbered else 0
        for position in range(start, offset, CHUNK_BYTES):
            reader.feed(read_range(file, position, min(offset, position + CHUNK_BYTES)))
        return reader


def _loss_of(followed: _Followed[T], status: os.stat_result | None) -> GapReason | None:
    """What became of a followed file, if the file that now has its name is not the same."""
    if status is None:
        return "deleted"
    if followed.seen == _state(status):
        return None
    if inode_of(status) != followed.checkpoint.inode:
        return "rotated-away"
    return None if _still_fits(followed.checkpoint) else "truncated"


def _state(status: os.stat_result) -> tuple[str, int, int]:
    return inode_of(status), status.st_size, status.st_mtime_ns


def _still_fits(checkpoint: Checkpoint) -> bool:
    try:
        with open_log(checkpoint.path) as file:
            return checkpoint.fits(file)
    except OSError:
        return True  # locked for a moment; the read that follows reports it
