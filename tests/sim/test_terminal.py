"""Whatever the streams and the system do, status 1 means only that a check disagreed."""

import errno
import os
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner

from adaline_sim.cli import output
from adaline_sim.cli.main import main
from adaline_sim.commands import run_files
from tests.support import adaline


def test_one_long_step_is_not_silent(monkeypatch):
    lines, heard = [], threading.Semaphore(0)
    monkeypatch.setattr(output, "_SECONDS_BETWEEN_LOG_LINES", 0.01)
    monkeypatch.setattr(
        output.click, "echo", lambda line, err: (lines.append(line), heard.release())
    )
    with output.showing_progress() as progress:
        progress("Thinking")
        while sum(line.startswith("Thinking (") for line in lines) < 2:
            assert heard.acquire(timeout=60)


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    program = "from adaline_sim.cli.main import main; main(['run', '--help'])"
    ended = subprocess.run([sys.executable, "-c", program], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("charset", "arguments", "shown"),
    [
        ("cp1252", "run --help", "Sums from -D to D"),
        ("ascii", "run xor --epochs 1", "is +1 for 1 and -1 for 0"),
        ("ascii", "run xor --epochs 1", "1.0000 T^2"),
    ],
)
def test_a_narrow_encoding_keeps_numbers_readable(charset, arguments, shown):
    result = CliRunner(charset).invoke(main, arguments, catch_exceptions=False)
    assert shown in result.stdout_bytes.decode(charset)


@pytest.mark.parametrize(
    ("failure", "status", "complaint"),
    [
        (MemoryError(), 2, "out of memory"),
        (OSError(errno.EIO, "Input/output error", "data.csv"), 2, "Input/output error: 'data.csv'"),
        (KeyboardInterrupt(), 130, "Interrupted."),
    ],
)
def test_a_failure_of_the_system_is_no_traceback(monkeypatch, failure, status, complaint):
    def fail(*arguments, **options):
        raise failure

    monkeypatch.setattr(run_files, "load", fail)
    assert complaint in adaline("run", "and", status=status).stderr
