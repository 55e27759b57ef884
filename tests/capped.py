"""Runs code in a process of its own, under a cap on memory and on processor time."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

_RUNNER = """
import json, resource, signal, sys
import psutil
from explorer import ExplorerError

setup, expressions, megabytes, seconds = json.load(sys.stdin)
names = {}
exec(setup, names)
most = psutil.Process().memory_info().vms + megabytes * 10**6
resource.setrlimit(resource.RLIMIT_AS, (most, most))
for expression in expressions:
    signal.setitimer(signal.ITIMER_PROF, seconds)  # Ends the process, even inside a call to C.
    try:
        answer = repr(eval(expression, names))
    except ExplorerError as error:
        answer = f"{type(error).__name__}: {error}"
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(json.dumps(answer), flush=True)
"""


def capped(*expressions, setup="", megabytes=200, seconds=1):
    """For each expression, its value's repr or our own error as `LimitError: message`.

    `setup` runs first and is not counted. The test fails on any other exception, on more than `megabytes`
    of further memory, or on more than `seconds` of processor time for one expression.
    """
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    done = subprocess.run(
        [sys.executable, "-c", _RUNNER],
        input=json.dumps([setup, expressions, megabytes, seconds]),
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[1],
    )
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode:
        cause = done.stderr[-2000:] or f"more than {seconds} s"
        pytest.fail(f"{expressions[min(len(answers), len(expressions) - 1)]}: {cause}", pytrace=False)
    return answers
