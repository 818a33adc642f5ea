"""A file is written whole or not at all, by every command."""

import os
import resource
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import symlik
from symlik.files import write_file

COIN = ["--model", "k ~ Binomial(n, p)", "--for", "p"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def run(*words, room=None, **options):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "preexec_fn": limit if room else None} | options
    return subprocess.run([sys.executable, "-B", *words], text=True, check=False, **options)


@pytest.mark.parametrize(("command", "name"), [("estimate", "old.tex"), ("export", "old.c"), ("export", "new.c")])
def test_a_full_disk_changes_nothing(command, name):
    Path("old.tex").write_text("kept")
    Path("old.c").write_text("kept")
    before = contents()
    done = run("-m", "symlik", command, *COIN, "-o", name, room=100)
    assert (done.returncode, done.stderr) == (2, f"error: {name} cannot be written: file too large\n")
    assert contents() == before


def test_notes_survive_a_full_disk_and_can_be_built_again():
    Path("course").mkdir()
    Path("course/a.md").write_text("# One\n")
    notes = ["-m", "symlik", "notes", "course", "-o", "out", "--no-pdf"]
    assert run(*notes).returncode == 0
    Path("course/a.md").write_text("# Two\n\n" + "word " * 1000)
    before = contents()
    done = run(*notes, room=1000)
    assert (done.returncode, "notes.tex cannot be written" in done.stderr) == (2, True)
    assert contents().keys() == before.keys()
    assert contents()["out/notes.tex"] == before["out/notes.tex"]
    assert run(*notes).returncode == 0


def test_a_figure_that_fails_keeps_the_old_one(monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    figure = symlik.estimate("k ~ Binomial(n, p)", "p", data={"k": 3, "n": 10}).figures()[0]
    Path("old.svg").write_text("kept")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(symlik.InputError, match=r"old\.svg cannot be written: no space left"):
        figure.save("old.svg")
    assert contents() == {"old.svg": b"kept"}


def test_an_interrupt_leaves_no_partial_file():
    source = """
import os, pathlib, signal
from symlik.files import write_file
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.fsync = lambda descriptor: signal.raise_signal(signal.SIGINT)
write_file(pathlib.Path("a"), b"new")
"""
    assert run("-c", source).returncode == -signal.SIGINT
    assert contents() == {"a": b"new"}


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_link_is_followed_and_the_mode_is_kept(mode):
    target, link = Path("t" * 255), Path("link")
    link.symlink_to(target)
    write_file(link, b"old")
    Path("plain").touch()
    assert target.stat().st_mode == Path("plain").stat().st_mode
    target.chmod(mode)
    write_file(link, b"new")
    assert (link.is_symlink(), target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (True, b"new", mode)


@pytest.mark.parametrize(("locked", "cause"), [("old", "it is read-only"), ("", "its folder is read-only")])
def test_what_is_read_only_stays(tmp_path, monkeypatch, locked, cause):
    Path("old").write_text("kept")
    monkeypatch.setattr(os, "access", lambda path, mode: path != tmp_path / locked)  # no mode stops the superuser
    with pytest.raises(symlik.InputError, match=cause):
        write_file(Path("old"), b"new")
    assert contents() == {"old": b"kept"}


@pytest.mark.parametrize(
    ("name", "cause"), [("no/a", "its folder does not exist"), (".", "is a directory"), ("loop", "symbolic links")]
)
def test_a_bad_place_is_named(name, cause):
    Path("loop").symlink_to("loop")
    with pytest.raises(symlik.InputError, match=cause):
        write_file(Path(name), b"new")


def test_standard_output_is_appended_to_not_replaced():
    Path("log").write_text("before\n")
    with Path("log").open("a") as log:
        assert run("-m", "symlik", "estimate", *COIN, "-o", "/dev/stdout", stdout=log).returncode == 0
    assert Path("log").read_text() == "before\n" + run("-m", "symlik", "estimate", *COIN).stdout


def test_a_pipe_stays_a_pipe():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write_file(Path("pipe"), b"new")
        assert (pipe.read(), Path("pipe").is_fifo()) == (b"new", True)
