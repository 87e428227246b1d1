"""Objects that live in another interpreter, for a peer that cannot share this environment.

    with arcade_interpreter() as interpreter:
        engine = interpreter.build("benchmarks.arcade_box:ArcadeBox", walls, size)
        track = engine.track(start, speed, gravity, steps)

A call waits for its answer, so the two processes take turns and `measure` can time it like any
other. The round trip costs tens of microseconds: give a timed call milliseconds of work.
Arguments and results are pickled, and must be plain Python, as the other side may lack numpy.
For the same reason this module, which is also the other side's program, imports only the
standard library until a test asks for an interpreter.
"""

import contextlib
import functools
import gc
import os
import pickle
import pkgutil
import subprocess
import sys
from pathlib import Path


def arcade_interpreter():
    """arcade pins an older pymunk than the one measured. Without it the benchmark skips."""
    import pytest

    python = os.environ.get("FASTMOVE_ARCADE_PYTHON")
    if not python:
        pytest.skip("set FASTMOVE_ARCADE_PYTHON to the Python of an environment that has arcade")
    return start_interpreter(python)


@contextlib.contextmanager
def start_interpreter(python):
    command = [python, "-O", "-m", __name__]  # -O turns off arcade's argument checks
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], **pipes) as process:
        try:
            yield Interpreter(process)
        finally:
            process.kill()  # an interrupted call may still be running


class Interpreter:
    def __init__(self, process):
        self.process = process

    def build(self, name, *arguments):
        """Call "module:callable" over there, and return a proxy for what it makes."""
        return Proxy(self, self.call(None, name, *arguments))

    def call(self, handle, name, *arguments):
        send((handle, name, arguments), self.process.stdin)
        try:
            return pickle.load(self.process.stdout)
        except EOFError:
            python = self.process.args[0]
            raise RuntimeError(f"{python} stopped during {name}: see its stderr") from None


class Proxy:
    """Forwards method calls, with positional arguments."""

    def __init__(self, interpreter, handle):
        self._call = functools.partial(interpreter.call, handle)

    def __getattr__(self, method):
        return functools.partial(self._call, method)


def send(message, pipe):
    pickle.dump(message, pipe)
    pipe.flush()


def serve(requests, answers):
    objects = []
    while requests.peek(1):
        handle, name, arguments = pickle.load(requests)
        if handle is None:
            objects.append(pkgutil.resolve_name(name)(*arguments))
            send(len(objects) - 1, answers)
        else:
            send(getattr(objects[handle], name)(*arguments), answers)


if __name__ == "__main__":
    gc.disable()  # as it is for everything timed on the first side
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # a peer's prints must not enter the pipe
    serve(sys.stdin.buffer, answers)
