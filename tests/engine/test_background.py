import threading

import cv2
import pytest

from geolwp.engine.background import beside
from geolwp.feedback import on_progress, progress
from geolwp.settings import engine_settings


def test_the_task_runs_during_the_block_and_shows_its_progress_on_the_callers_thread():
    started, shown, heard = threading.Event(), threading.Event(), set()

    def task():
        for _ in progress([0], "Tracing", 1):
            started.set()
            shown.wait(60)
        return shown.is_set()

    def listen(label, *_):
        heard.add((label, threading.current_thread()))
        shown.set()

    with engine_settings(workers=2), on_progress(listen), beside(task) as running:
        assert started.wait(60) and not heard
    assert running.result() and heard == {("Tracing", threading.current_thread())}


@pytest.mark.parametrize("workers", [1, 2])
def test_the_tasks_failure_is_the_blocks(workers):
    with pytest.raises(ZeroDivisionError), engine_settings(workers=workers), beside(lambda: 1 / 0):
        pass


def test_a_failed_block_stops_the_task():
    steps = iter(range(10**8))
    with (
        pytest.raises(KeyboardInterrupt),
        engine_settings(workers=2),
        beside(lambda: sum(progress(steps, "Tracing", 10**8))),
    ):
        raise KeyboardInterrupt
    assert next(steps, None) is not None


def test_opencv_has_one_thread_beside_ours_and_then_its_own_again():
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    try:
        with engine_settings(workers=2), beside(cv2.getNumThreads) as running:
            pass
        assert (running.result(), cv2.getNumThreads()) == (1, 3)
    finally:
        cv2.setNumThreads(before)
