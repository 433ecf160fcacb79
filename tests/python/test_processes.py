"""Starting, forking and ending, each in a process of its own."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import pyopencl as cl

import clslice
from rig import run, run_script

SLICES = "clslice.enable(max_groups=4); assert rig.sliced_count() >= 16"


def loaded(name):
    """The path of that library, in a process that uses PyOpenCL."""
    return re.search(f" (/.*/{name}.*)", run_script("cl.get_platforms(); print(open('/proc/self/maps').read())"))[1]


class Enabling(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.path = f"{self.folder}:{Path(clslice.__file__).parent.parent}"

    def test_too_late_says_so_and_changes_nothing(self):
        output = run_script("""
            import os
            queue = rig.Rig().queue
            for call in lambda: clslice.enable(budget="1ms"), lambda: clslice.cancel_queue(queue):
                try:
                    call()
                except clslice.Error as error:
                    print(type(error).__name__, error)
            print(clslice.is_enabled(), clslice.get_option("budget"), os.environ.get("OPENCL_LAYERS"))
        """)
        self.assertRegex(output, r"^TooLate .*too late.*\nError .*call clslice.enable\(\).*\nFalse None None\n$")

    def test_another_copy_that_is_the_layer_already_is_used(self):
        copy = shutil.copy(clslice._library.own_library_path(), self.folder)
        for before in "", "cl.get_platforms();":
            run_script(f"{before} {SLICES}; assert open('/proc/self/maps').read().count('/libclslice.so') == "
                       f"open('/proc/self/maps').read().count({copy!r})", OPENCL_LAYERS=copy)

    def pyopencl_with_loader(self, name, edit=lambda content: content):
        """A copy of PyOpenCL that needs a copy of its loader, under another name."""
        package = Path(shutil.copytree(Path(cl.__file__).parent, self.folder / "pyopencl"))
        loader = Path(loaded("libOpenCL.so"))
        (self.folder / name).write_bytes(edit(loader.read_bytes()))
        module = package / Path(cl._cl.__file__).name
        subprocess.run(["patchelf", "--set-soname", name, self.folder / name], check=True)
        subprocess.run(["patchelf", "--set-rpath", f"{self.folder}:{loader.parent}", module], check=True)
        subprocess.run(["patchelf", "--replace-needed", "libOpenCL.so.1", name, module], check=True)

    def test_a_pyopencl_that_brings_its_own_loader_as_on_pypi(self):
        self.pyopencl_with_loader("libOpenCL-0a1b2c3d.so.1.0.0")
        run_script(f"{SLICES}; assert 'libOpenCL-0a1b' in open('/proc/self/maps').read()", PYTHONPATH=self.path)
        late = "import clslice, pyopencl; pyopencl.get_platforms(); clslice.enable()"
        self.assertIn("clslice.TooLate", run("-c", late, PYTHONPATH=self.path).stderr)

    def test_a_loader_without_layers_is_named_with_a_remedy_that_works(self):
        self.pyopencl_with_loader(
            "libOpenCL.so.1", lambda it: it.replace(b"OPENCL_LAYERS", b"UNUSED_STRING").replace(b"clInitL", b"clNoneL"))
        result = run("-c", "import clslice; clslice.enable()", PYTHONPATH=self.path)
        remedy = re.search(f"uses {self.folder}/.* not load layers.*LD_LIBRARY_PATH='?([^'\n]*)", result.stderr)
        self.assertTrue(remedy, result.stderr)
        run_script(SLICES, PYTHONPATH=self.path, LD_LIBRARY_PATH=remedy[1],
                   CLSLICE_OPENCL_LIBRARY=self.folder / "libOpenCL.so.1")


class Exit(unittest.TestCase):
    def test_with_work_pending(self):
        pending = "clslice.enable(max_groups=4); it = rig.Rig(); event = it.endless(); it.count(it.zeros(64))\n"
        for name, ending in {
            "running": "",
            "with a reservation": "frames = clslice.reserve(it.queue.device, period_ms=10, frame_ms=1)",
            "paused, with a read behind it": "clslice.pause(event)\n"
            "read = cl.enqueue_copy(it.queue, np.empty(1, np.uint32), it.spare, is_blocking=False)",
            "while a daemon thread waits": "import threading\n"
            "threading.Thread(target=clslice.wait, args=(event,), daemon=True).start()",
        }.items():
            with self.subTest(name):
                run_script(pending + ending)

    def test_warnings_that_were_not_fetched_are_passed_on(self):
        output = run_script("""
            clslice.enable(max_groups=4, on_warning=print)
            event = rig.Rig().endless()
            clslice.set_time_limit(event, limit_ms=1)
            try:
                event.wait()
            except cl.Error:
                print("failed")
        """)
        self.assertRegex(output, "failed\n(.*\n)*.*churn")


class Multiprocessing(unittest.TestCase):
    def test_workers_that_are_forked_after_enable_are_sliced(self):
        run_script("""
            import multiprocessing
            clslice.enable(max_groups=4)
            with multiprocessing.get_context("fork").Pool(2) as pool:
                assert min(pool.starmap(rig.sliced_count, [()] * 2)) >= 16
            assert rig.sliced_count() >= 16
        """)

    def test_spawned_workers_enable_it_beside_a_busy_parent(self):
        run_script("""
            import functools, multiprocessing
            enable = functools.partial(clslice.enable, max_groups=4)
            enable()
            event = rig.Rig().endless()
            with multiprocessing.get_context("spawn").Pool(1, enable) as pool:
                assert pool.apply(rig.sliced_count) >= 16
            assert clslice.state(event) is clslice.State.RUNNING
        """)

    def test_a_child_that_is_forked_later_is_told_and_leaves_the_jobs_alone(self):
        output = run_script("""
            import multiprocessing
            clslice.enable(max_groups=4)
            event = rig.Rig().endless()

            def child():
                for call in clslice.enable, lambda: clslice.cancel(event), lambda: clslice.wait(event):
                    try:
                        call()
                    except clslice.Error as error:
                        print(error, flush=True)

            process = multiprocessing.get_context("fork").Process(target=child)
            process.start()
            process.join()
            slices = clslice.statistics(event).slices
            rig.until(lambda: clslice.statistics(event).slices > slices + 10)
            assert process.exitcode == 0
        """)
        self.assertEqual(output.count("use multiprocessing's 'spawn'"), 3, output)


class Example(unittest.TestCase):
    def test_it_gives_the_same_image_however_it_is_sliced(self):
        with tempfile.TemporaryDirectory() as folder:
            images = [Path(folder, name) for name in ("sliced.pgm", "whole.pgm")]
            sliced = run("pipeline.py", "--size=128", f"--output={images[0]}", CLSLICE_MAX_GROUPS=2)
            run("pipeline.py", "--size=128", f"--output={images[1]}", CLSLICE_EXEMPT="*")
            self.assertRegex(sliced.stdout, r"^(\w+: completed, (?!1 )\d+ slices\n){3}The mean", sliced.stderr)
            self.assertIn("100%|", sliced.stderr)
            self.assertEqual(images[0].read_bytes(), images[1].read_bytes())
            self.assertGreater(len(set(images[0].read_bytes())), 100)

    def test_stop_lets_only_the_slices_in_flight_end(self):
        result = run("pipeline.py", "--size=4096", "--stop-at=0.5")
        self.assertRegex(result.stdout, r"^draw: cancelled, [1-9]\d* slices\n(\w+: cancelled, 0 slices\n){2}"
                         r"Stopped [\d.]+ ms after Stop.*\nSlices.*: [012]\n$", result.stderr)
