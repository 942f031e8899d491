import threading
import warnings

from threadpoolctl import threadpool_info, threadpool_limits

from hopkit.engine.process import serial_blas, serial_openmp
from hopkit.tasks.fitting import fitting


def blas_threads():
    return {x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas"}


def test_jobs_that_overlap_leave_the_settings_as_they_were():
    entered, may_leave = threading.Event(), threading.Event()

    def later():
        with serial_openmp(), fitting():
            entered.set()
            may_leave.wait()

    with threadpool_limits(2, "blas"):
        filters, thread = list(warnings.filters), threading.Thread(target=later)
        with serial_blas(), fitting():
            thread.start()
            entered.wait()
        during = blas_threads()
        may_leave.set()
        thread.join()
        assert (during, blas_threads(), warnings.filters) == ({1}, {2}, filters)
