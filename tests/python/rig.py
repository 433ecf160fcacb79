"""What the tests share. Importing it makes no OpenCL call."""

import os
import subprocess
import sys
import textwrap
import time
import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl

import clslice

FOLDER = Path(__file__).parent
GROUP = 16

SOURCE = """
kernel void number(global uint* out, uint base) { out[get_global_id(0)] = base + get_group_id(0); }
kernel void churn(global uint* out) {
  uint x = get_global_id(0);
  for (int i = 0; i < 100; ++i) x = x * x + 1;
  if (x == 0) out[0] = 7;
}
"""


class Rig:
    """A queue and two kernels. With the option max_groups, slices are counted out and do not depend on timing."""

    def __init__(self):
        self.context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        self.queue = cl.CommandQueue(self.context)
        program = cl.Program(self.context, SOURCE).build()
        self.number, self.churn = cl.Kernel(program, "number"), cl.Kernel(program, "churn")
        self.spare = self.zeros(1)

    def zeros(self, groups):
        return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(groups * GROUP, np.uint32))

    def read(self, buffer, dtype=np.uint32):
        values = np.empty(buffer.size // np.dtype(dtype).itemsize, dtype)
        cl.enqueue_copy(self.queue, values, buffer)
        return values

    def count(self, out, queue=None, **keywords):
        """Writes 1 plus its group's number to each element."""
        return self.number(queue or self.queue, (out.size // 4,), (GROUP,), out, np.uint32(1), **keywords)

    def endless(self):
        """A job of millions of slices, which has begun."""
        event = self.churn(self.queue, (1 << 29,), (GROUP,), self.spare)
        self.queue.flush()
        until(lambda: clslice.progress(event).finished_groups > 0)
        return event


class Case(unittest.TestCase):
    """For tests that use OpenCL in the test process itself."""

    @classmethod
    def setUpClass(cls):
        clslice.enable(budget="4ms", max_groups=4)
        cls.rig = Rig()

    def setUp(self):
        self.queue = self.rig.queue = cl.CommandQueue(self.rig.context)
        self.addCleanup(clslice.cancel_queue, self.queue)


def counted(groups):
    return np.repeat(np.arange(1, groups + 1), GROUP)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.001)


def sliced_count():
    """For a worker process: the number of slices in which 64 groups ran."""
    rig = Rig()
    out = rig.zeros(64)
    event = rig.count(out)
    clslice.wait(event)
    assert (rig.read(out) == counted(64)).all()
    return clslice.statistics(event).slices


def run(*arguments, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    return subprocess.run([sys.executable, *arguments], cwd=FOLDER, env=environment, text=True,
                          capture_output=True, timeout=120, check=False)


def run_script(text, **keywords):
    """Runs it in a new process, and returns its output."""
    result = run("-c", "import clslice, numpy as np, pyopencl as cl, rig\n" + textwrap.dedent(text), **keywords)
    assert result.returncode == 0 and "Traceback" not in result.stderr, f"status {result.returncode}\n{result.stderr}"
    return result.stdout
