"""Rounds on threads, their progress, and atomic output."""

import errno
import threading

import numpy as np
import pytest

from regulode.errors import InputError, RunError
from regulode.io.atomic import atomic_write
from regulode.parallel import Runner, in_threads, progress

TARGETS = [f"T{i}" for i in range(23)]


def scaled(data, state, block, control):
    if state is None and 13 in block:
        raise ZeroDivisionError("no luck")
    return {"value": data[block.start : block.stop] * (state or 1)}


@pytest.mark.parametrize("threads", [1, 4])
def test_blocks_are_joined_in_order(threads):
    data = np.arange(46).reshape(23, 2)
    with Runner(threads) as runner:
        found = runner.round("Scaling", scaled, data, TARGETS, 5, state=3)
    np.testing.assert_array_equal(found["value"], 3 * data)


def test_steps_between_rounds_run_at_once_and_keep_their_order():
    meeting = threading.Barrier(2, timeout=30)

    def meet(item):
        meeting.wait()
        return item, threading.get_ident()

    items, threads = zip(*in_threads(2, meet, range(10)), strict=True)
    assert items == tuple(range(10))
    assert len(set(threads)) == 2
    assert in_threads(1, lambda _: threading.get_ident(), [0]) == [threading.get_ident()]
    with pytest.raises(ZeroDivisionError):
        in_threads(2, lambda item: 1 / item, [2, 1, 0, 3])


def test_a_failed_target_is_named():
    with Runner(2) as runner, pytest.raises(RunError, match=r"Scaling failed for T13 \(.*no luck"):
        runner.round("Scaling", scaled, np.arange(23), TARGETS, 8)


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_tells_the_time_left(terminal, monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    shown = progress.Progress("Boosting", total=100, restored=20)
    now[0] = 60.0
    shown.show(20)
    shown.close()
    text = capsys.readouterr().err
    assert "40%" in text
    assert "3 min left" in text


def test_a_full_disk_leaves_the_old_file(tmp_path):
    path = tmp_path / "edges.tsv"
    path.write_text("old")
    with pytest.raises(InputError, match="No space"), atomic_write(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
