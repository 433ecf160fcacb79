"""Slicing, and the controls, in this process."""

import io
import itertools
import os
import pickle
import signal
import sys
import threading
import unittest.mock
from datetime import timedelta

import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.scan
from tqdm import tqdm

import clslice
from clslice import State
from rig import GROUP, Case, counted, until


class Slicing(Case):
    def test_a_plain_call_is_sliced_with_the_same_result(self):
        out = self.rig.zeros(64)
        event = self.rig.count(out)
        clslice.wait(event)
        np.testing.assert_array_equal(self.rig.read(out), counted(64))
        self.assertEqual(clslice.progress(event), clslice.Progress(State.COMPLETED, True, 1.0, 64, 64, 0))
        statistics = clslice.statistics(event)
        self.assertGreaterEqual(statistics.slices, 16)
        self.assertTrue(0 < statistics.shortest_slice_ms <= statistics.longest_slice_ms < statistics.device_ms)
        self.assertEqual((statistics.is_job, statistics.whole_reason), (True, None))

    def test_arrays_and_scans_are_sliced(self):
        values = np.arange(100_000, dtype=np.int32) % 7
        array = cl.array.to_device(self.queue, values) * 3
        self.assertGreater(self.most_slices(array.events), 1)
        scan = cl.scan.GenericScanKernel(self.rig.context, np.int32, "int* values", "values[i]", "a + b", "0",
                                         "values[i] = item;")
        self.assertGreater(self.most_slices([scan(array)]), 1)
        np.testing.assert_array_equal(array.get(), np.cumsum(values * 3))

    def most_slices(self, events):
        clslice.wait(events)
        return max(clslice.statistics(event).slices for event in events)

    def test_an_exempt_queue_is_left_to_the_driver(self):
        out = self.rig.zeros(64)
        clslice.exempt(self.queue)
        event = self.rig.count(out)
        clslice.wait(event)
        self.assertEqual(clslice.progress(event), clslice.Progress(State.COMPLETED, False, 1.0, 0, 0, 0))
        clslice.exempt(self.queue, False)
        self.assertGreaterEqual(self.most_slices([self.rig.count(out)]), 16)

    def test_a_marked_loop_builds_and_errors_keep_their_lines(self):
        source = "kernel void a(global uint* out CLSLICE_RESUMABLE) {\n  out[0] = __LINE__;\n}\n"
        program = cl.Program(self.rig.context, clslice.resumable_header() + source).build()
        out = self.rig.zeros(1)
        program.a(self.queue, (1,), None, out)
        self.assertEqual(self.rig.read(out)[0], 2)
        with self.assertRaisesRegex(cl.RuntimeError, r":2:\d+.*undeclared identifier 'missing'"):
            cl.Program(self.rig.context, clslice.resumable_header() + source.replace("__LINE__", "missing")).build()


class Controls(Case):
    def test_pause_resume_and_cancel(self):
        event = self.rig.endless()
        clslice.pause(event)
        until(lambda: clslice.state(event) is State.PAUSED)
        paused_at = clslice.statistics(event).slices
        clslice.wait(self.rig.count(self.rig.zeros(256), cl.CommandQueue(self.rig.context)))
        self.assertLessEqual(clslice.statistics(event).slices, paused_at + 2)
        clslice.resume(event)
        until(lambda: clslice.statistics(event).slices > paused_at + 10)
        clslice.cancel(event)
        self.assertRaises(clslice.Cancelled, clslice.wait, event)
        self.assertTrue(0 < clslice.progress(event).fraction < 1)

    def second_stage_after(self, end_first):
        first, out = self.rig.endless(), self.rig.zeros(64)
        second = self.rig.count(out)
        end_first(first)
        with self.assertRaises(clslice.Error) as raised:
            clslice.wait([first, second])
        return clslice.state(second), bool(self.rig.read(out).any()), raised.exception

    def test_the_next_stage_runs_after_a_cancel_by_default(self):
        self.assertEqual(self.second_stage_after(clslice.cancel)[:2], (State.COMPLETED, True))

    def test_with_cascade_it_does_not(self):
        with clslice.options(cascade=True):
            self.assertEqual(self.second_stage_after(clslice.cancel)[:2], (State.CANCELLED, False))

    def test_cancelling_a_queue_ends_all_that_it_holds_and_no_more(self):
        ending = self.second_stage_after(lambda _: clslice.cancel_queue(self.queue))
        self.assertEqual(ending[:2], (State.CANCELLED, False))
        out = self.rig.zeros(64)
        self.rig.count(out)
        np.testing.assert_array_equal(self.rig.read(out), counted(64))

    def test_a_failure_stops_the_next_stage_and_is_what_wait_raises(self):
        threads = []
        clslice.on_warning(lambda text: threads.append((threading.get_ident(), "churn" in text)))
        self.addCleanup(clslice.on_warning, None)
        with clslice.options(cascade=True):
            _, has_run, error = self.second_stage_after(lambda first: clslice.set_time_limit(first, limit_ms=1))
        self.assertFalse(has_run)
        self.assertRegex(str(error), "churn.*limit")
        copy = pickle.loads(pickle.dumps(error))  # As when it leaves a worker process.
        self.assertEqual((type(copy), str(copy), copy.code), (clslice.Error, str(error), error.code))
        self.assertIn((threading.get_ident(), True), threads)
        self.assertEqual({thread for thread, _ in threads}, {threading.get_ident()})

    def test_work_goes_on_between_reserved_frames(self):
        with clslice.reserve(self.queue.device, period_ms=10, frame_ms=2) as frames:
            event = self.rig.count(self.rig.zeros(64))
            self.queue.flush()
            while clslice.state(event) is not State.COMPLETED:
                with frames.frame():
                    pass
                threading.Event().wait(0.01)
        self.assertRaisesRegex(clslice.BadInput, "closed", frames.begin_frame)
        self.assertRaises(clslice.BadInput, clslice.reserve, self.queue.device, period_ms=2, frame_ms=10)

    def test_an_object_of_another_type_is_refused(self):
        for function in clslice.cancel, clslice.pause, clslice.progress, clslice.wait, clslice.budget_ms:
            for wrong in self.queue, self.queue.int_ptr, None, "text":
                self.assertRaisesRegex(TypeError, "expected a pyopencl", function, wrong)
        self.assertRaisesRegex(TypeError, "CommandQueue, not Context", clslice.cancel_queue, self.rig.context)


class Waiting(Case):
    def test_it_drives_tqdm_to_its_total(self):
        for total in None, 7, 2.5:
            with tqdm(total=total, file=io.StringIO()) as bar:
                clslice.wait([self.rig.count(self.rig.zeros(64)) for _ in range(2)], progress=bar)
                self.assertEqual(bar.n, total or 100)

    def test_it_reports_rising_progress_on_this_thread(self):
        event, seen = self.rig.endless(), []

        def note(fraction):
            seen.append((fraction, threading.get_ident()))
            if len({fraction for fraction, _ in seen}) == 3:
                clslice.cancel(event)

        self.assertRaises(clslice.Cancelled, clslice.wait, event, progress=note)
        self.assertEqual(seen, sorted(seen))
        self.assertEqual({thread for _, thread in seen}, {threading.get_ident()})

    def test_it_reports_progress_when_no_event_takes_long(self):
        event, seen = self.rig.count(self.rig.zeros(64)), []
        clslice.wait(event)
        with unittest.mock.patch("time.monotonic", itertools.count().__next__):  # Each reading is a second later.
            clslice.wait([event] * 5, progress=seen.append)
        self.assertGreater(len(seen), 5)

    def test_other_threads_run_meanwhile(self):
        event, has_begun = self.rig.endless(), threading.Event()
        # Unless this thread gives up the GIL by itself, the other never gets it.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        threading.Thread(target=lambda: has_begun.wait() and clslice.cancel(event)).start()
        has_begun.set()
        self.assertRaises(clslice.Cancelled, clslice.wait, event, timeout=60)

    def test_a_time_out_leaves_the_job_running(self):
        event = self.rig.endless()
        for timeout in 0, 0.01:
            self.assertRaises(TimeoutError, clslice.wait, event, timeout=timeout)
        self.assertIs(clslice.state(event), State.RUNNING)

    def test_ctrl_c_cancels_the_stages_in_front_too(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        first = self.rig.endless()
        last = self.rig.count(self.rig.zeros(64))
        timers = [threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT))]  # Started once the wait has begun.
        with self.assertRaises(KeyboardInterrupt):
            clslice.wait([cl.UserEvent(self.rig.context), last], progress=lambda _: timers and timers.pop().start())
        self.assertEqual([clslice.state(event) for event in (first, last)], [State.CANCELLED] * 2)
        self.assertEqual(clslice.statistics(last).slices, 0)

    def test_it_takes_arrays_markers_and_nothing(self):
        array = cl.array.zeros(self.queue, 64 * GROUP, np.int32)
        clslice.wait([array, cl.enqueue_marker(self.queue)])
        clslice.wait(array)
        self.assertEqual({clslice.state(event) for event in array.events}, {State.COMPLETED})
        seen = []
        clslice.wait([], progress=seen.append)
        self.assertEqual(seen, [1.0])


class Options(Case):
    def in_force(self):
        return clslice.budget_ms(self.queue.device), clslice.share(self.queue.device)

    def test_blocks_nest_and_restore(self):
        before = self.in_force()
        with clslice.options(budget="1 MS", share=0.5):
            with self.assertRaises(ZeroDivisionError), clslice.options(budget=timedelta(seconds=2), share="25%"):
                self.assertEqual(self.in_force(), (2000, 0.25))
                raise ZeroDivisionError
            self.assertEqual(self.in_force(), (1, 0.5))
        self.assertEqual(self.in_force(), before)
        self.assertIsNone(clslice.get_option("share"))

    def test_a_bad_option_is_named_and_nothing_is_set(self):
        before = self.in_force()
        for wrong, exception, message in [
            ({"budget": "soon"}, clslice.BadInput, "budget"),
            ({"budget": 0.004}, clslice.BadInput, "no unit"),
            ({"budget": "4ms\0x"}, clslice.BadInput, "null"),
            ({"budgte": "4ms"}, clslice.BadInput, "budgte"),
            ({"exempt": [1]}, TypeError, "exempt"),
            ({"exempt": ["a", "b"]}, clslice.TooLate, "exempt"),
        ]:
            with self.subTest(wrong), self.assertRaisesRegex(exception, message):
                clslice.set_options(share=0.5, **wrong)
            self.assertEqual(self.in_force(), before)
