"""The one way in which symlik writes a file: whole, or not at all.

The content goes to a new file beside the old one, and takes its name only when all of it is on the disk.
"""

import errno
import os
import signal
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from symlik.kernel.errors import InputError


def write_file(path: Path, content: bytes) -> None:
    """A link is followed, and a file keeps its permissions. A device or a pipe is written to, not replaced."""
    try:
        old = _status(path)
        descriptor = _descriptor(path) if old else None
        if descriptor is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(content)
        elif old and not stat.S_ISREG(old.st_mode):
            path.write_bytes(content)
        else:
            with _uninterrupted():
                _replace(path.resolve(), content, old)
    except OSError as error:
        raise unwritable(path, error) from None


def unwritable(place: Path | str, error: OSError) -> InputError:
    cause = (error.strerror or "unknown error").lower()
    if error.errno == errno.ENOENT:
        cause = "its folder does not exist"
    return InputError(f"{place} cannot be written: {cause}")


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _descriptor(path: Path) -> int | None:
    """The open file that a path such as /dev/stdout stands for. It may be a log to which the shell is appending."""
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name) if path.name.isdigit() else None


def _replace(path: Path, content: bytes, old: os.stat_result | None) -> None:
    if old and not os.access(path, os.W_OK):  # a rename would not ask
        raise PermissionError(errno.EACCES, "it is read-only")
    if path.parent.is_dir() and not os.access(path.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "its folder is read-only")
    partial = path.with_name(f".symlik-{os.urandom(8).hex()}.partial")
    try:
        with partial.open("xb") as file:
            if old:
                _inherit(partial, old)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _inherit(path: Path, old: os.stat_result) -> None:
    """The group, owner and mode, as far as this user and this file system allow."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
    with suppress(PermissionError):
        path.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C ends a command with no clearing up, so it waits until the partial file is gone."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
