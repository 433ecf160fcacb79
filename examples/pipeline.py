#!/usr/bin/env python3
"""An image pipeline with a progress bar and a Stop button, which is Ctrl-C: it draws, denoises and shades a fractal."""

from __future__ import annotations

import argparse
import signal
import sys
import time

import numpy as np
import pyopencl as cl
from tqdm import tqdm

import clslice

SOURCE = """
kernel void draw(global float* out, float zoom, uint most_steps) {
  const int x = get_global_id(0), y = get_global_id(1), size = get_global_size(0);
  const float2 c = (float2)(-0.745f, 0.186f) + ((float2)(x, y) / size - 0.5f) / zoom;
  float2 z = c;
  uint steps = 0;
  for (; steps < most_steps && dot(z, z) < 4; ++steps) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  out[y * size + x] = steps == most_steps ? 0 : (float)steps / most_steps;
}

// A bilateral filter, which smooths and keeps edges.
kernel void denoise(global const float* in, global float* out, int radius, float sharpness) {
  const int x = get_global_id(0), y = get_global_id(1), size = get_global_size(0);
  const float centre = in[y * size + x];
  float sum = 0, weights = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      const float value = in[clamp(y + dy, 0, size - 1) * size + clamp(x + dx, 0, size - 1)];
      const float weight = 1 / (1 + dx * dx + dy * dy + sharpness * (value - centre) * (value - centre));
      sum += weight * value;
      weights += weight;
    }
  }
  out[y * size + x] = sum / weights;
}

kernel void shade(global const float* in, global uchar* out) {
  const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] = convert_uchar_sat(255 * sqrt(in[i]));
}
"""


class StopButton:
    def __init__(self, queue: cl.CommandQueue, stages: dict[str, cl.Event]) -> None:
        self.queue, self.stages = queue, stages
        self.pressed_at: float | None = None
        self.slices_before = 0

    def press(self) -> None:
        """Any thread may call it, and so may a signal handler."""
        if self.pressed_at is None:
            self.pressed_at = time.perf_counter()
            clslice.cancel_queue(self.queue)
            self.slices_before = self.slices()

    def slices(self) -> int:
        return sum(clslice.statistics(event).slices for event in self.stages.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2048, help="the image's width and height")
    parser.add_argument("--stop-at", type=float, metavar="PERCENT", help="press Stop at this point")
    parser.add_argument("--output", metavar="FILE", help="save the image, as a PGM file")
    flags = parser.parse_args()

    # Before the first OpenCL call. With `cascade`, no stage runs on the partial output of the one before it.
    clslice.enable(budget="4ms", cascade=True)

    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    program = cl.Program(context, SOURCE).build()
    shape = (flags.size, flags.size)
    image = np.empty(shape, np.uint8)
    noisy, smooth, pixels = (cl.Buffer(context, cl.mem_flags.READ_WRITE, image.size * size) for size in (4, 4, 1))

    # A plain call, program.draw(queue, ...), is sliced as well. launch() also checks the kinds of the arguments.
    stages = {
        "draw": clslice.launch(program.draw, queue, shape, None, noisy, np.float32(40), np.uint32(500)),
        "denoise": clslice.launch(program.denoise, queue, shape, None, noisy, smooth, np.int32(8), np.float32(1e4)),
        "shade": clslice.launch(program.shade, queue, shape, None, smooth, pixels),
    }
    stop = StopButton(queue, stages)
    signal.signal(signal.SIGINT, lambda *_: stop.press())

    with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        def show(fraction: float) -> None:  # With no --stop-at to serve, wait(..., progress=bar) would do.
            bar.update(int(100 * fraction) - bar.n)
            if flags.stop_at is not None and 100 * fraction >= flags.stop_at:
                stop.press()

        try:
            clslice.wait(stages.values(), progress=show)
        except clslice.Cancelled:
            pass
        ended_at = time.perf_counter()

    for name, event in stages.items():
        print(f"{name}: {clslice.state(event).name.lower()}, {clslice.statistics(event).slices} slices")
    if stop.pressed_at is not None and clslice.state(stages["shade"]) is clslice.State.CANCELLED:
        delay_ms, budget_ms = 1000 * (ended_at - stop.pressed_at), clslice.budget_ms(queue.device)
        print(f"Stopped {delay_ms:.1f} ms after Stop, with a budget of {budget_ms:g} ms")
        print(f"Slices that ended after Stop: {stop.slices() - stop.slices_before}")
        return 0

    cl.enqueue_copy(queue, image, pixels)
    print(f"The mean brightness is {image.mean():.2f}")
    if flags.output:
        with open(flags.output, "wb") as file:
            file.write(f"P5 {flags.size} {flags.size} 255\n".encode() + image.tobytes())
    return 0


if __name__ == "__main__":
    sys.exit(main())
