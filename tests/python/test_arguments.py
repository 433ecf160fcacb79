"""launch() and set_args()."""

import os
import unittest

import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.cltypes

import clslice
from rig import GROUP, Case, counted

SOURCE = """
kernel void mix_all(global float* out, float real, uchar small, long large, float2 pair, local int* scratch,
                    read_only image2d_t image, sampler_t sampler) {
  scratch[0] = small;
  out[0] = real, out[1] = scratch[0], out[2] = large, out[3] = pair.y;
  out[4] = read_imagef(image, sampler, (int2)(0, 0)).x;
}
"""


class Arguments(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        context = cls.rig.context
        # The option makes the types known even where clslice has no compiler.
        cls.kernel = cl.Kernel(cl.Program(context, SOURCE).build("-cl-kernel-arg-info"), "mix_all")
        make_image = getattr(cl, "create_image", cl.Image)
        rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
        image = make_image(context, cl.mem_flags.COPY_HOST_PTR, rgba, (1, 1), hostbuf=np.full(4, 9, np.float32))
        cls.good = {
            "out": cls.rig.zeros(1), "real": 2.5, "small": 200, "large": -2**40, "pair": cl.cltypes.make_float2(1, 3),
            "scratch": cl.LocalMemory(4), "image": image,
            "sampler": cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST),
        }

    def launch(self, **changes):
        return clslice.launch(self.kernel, self.queue, (1,), None, *{**self.good, **changes}.values())

    def test_python_and_numpy_numbers_arrive(self):
        for changes in {}, {"real": np.float32(2.5), "small": np.uint8(200), "large": np.int64(-2**40)}:
            out = self.rig.zeros(1)
            self.launch(out=out, **changes)
            self.assertEqual(list(self.rig.read(out, np.float32)[:5]), [2.5, 200, -2**40, 3, 9])

    def test_the_wrong_kind_is_refused_by_its_position(self):
        buffer, image = self.good["out"], self.good["image"]
        wrong = {
            "out": [image, np.int64(8), 8, cl.array.empty(self.queue, 1, np.float32), np.zeros(2, np.float32), "text"],
            "real": [2, np.int32(2), np.float64(2), True, 1e100, buffer, None],
            "small": [2.0, 256, -1, np.int32(2)],
            "large": [np.float64(2), buffer, 2**63, None],
            "pair": [cl.cltypes.make_int2(1, 3), 1.0],
            "scratch": [buffer, 4],
            "image": [buffer, self.good["sampler"], None, np.int64(8)],
            "sampler": [buffer, np.int64(8)],
        }
        for index, (name, values) in enumerate(wrong.items()):
            for value in values:
                with self.subTest(name=name, value=value):
                    self.assertRaisesRegex(clslice.ArgumentError, f"mix_all.*argument {index} ", self.launch,
                                           **{name: value})
        clslice.set_args(self.kernel, *{**self.good, "out": None}.values())

    @unittest.skipIf(os.environ.get("CLSLICE_COMPILER") == "off", "only clslice's compiler knows these types")
    def test_an_ordinary_build_is_checked_too_and_through_a_typedef(self):
        source = "typedef float real; kernel void put(global real* out, real x, unsigned n) { out[0] = x + n; }"
        out = self.rig.zeros(1)
        for _ in "built", "from PyOpenCL's cache":
            kernel = cl.Program(self.rig.context, source).build().put
            for wrong in 2, np.int32(2):
                self.assertRaisesRegex(clslice.ArgumentError, "declares float", clslice.set_args, kernel, out, wrong, 1)
        clslice.launch(kernel, self.queue, (1,), None, out, 0.5, 2)
        self.assertEqual(self.rig.read(out, np.float32)[0], 2.5)

    def test_the_count_and_the_range_are_checked(self):
        self.assertRaisesRegex(clslice.ArgumentError, "takes 8 arguments, not 1", clslice.set_args, self.kernel, None)
        for size, local in ((-1,), None), ((2**64,), None), ((16,), (4, 4)):
            with self.assertRaises(clslice.BadInput):
                clslice.launch(self.kernel, self.queue, size, local, *self.good.values())

    def test_the_offset_and_the_wait_list_are_kept(self):
        out, gate = self.rig.zeros(8), cl.UserEvent(self.rig.context)
        event = clslice.launch(self.rig.number, self.queue, (7 * GROUP,), (GROUP,), out, np.uint32(2),
                               global_offset=(GROUP,), wait_for=[gate])
        self.assertRaises(TimeoutError, clslice.wait, event, timeout=0.05)
        gate.set_status(cl.command_execution_status.COMPLETE)
        np.testing.assert_array_equal(self.rig.read(out), np.where(counted(8) == 1, 0, counted(8)))
