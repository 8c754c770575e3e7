"""Runaway code costs only the exercise in which it happens."""

import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from autograder.sandbox.wire import run_request
from autograder.sandbox.workers import Lost, Worker
from tests.platforms import needs_confinement
from tests.synthetic import lost, squared_loss_that

from .mishaps import RUNAWAYS

pytestmark = needs_confinement

PAIR = ("squared_loss", "absolute_loss")


@pytest.mark.parametrize(("action", "mistake"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_costs_its_own_exercise(judge, nursery, action, mistake):
    results = judge(squared_loss_that(action), *PAIR, call_seconds=1 if mistake == "timeout" else 8)
    assert lost(results) == {"squared_loss": mistake}
    is_mended = any(d.diagnosis.edit for d in results["squared_loss"].deductions)
    assert results["squared_loss"].points == (1.25 if is_mended else 0)
    assert list(nursery.folder.glob("tmp*")) == []
    assert not psutil.wait_procs(psutil.Process(nursery.process.pid).children(), timeout=10)[1]


@pytest.mark.parametrize(
    "action",
    [
        "print('x' * 10**6); import warnings; warnings.warn('careful')",
        "open('log.txt', 'a').write('called')",
        "import tempfile; tempfile.NamedTemporaryFile().close()",
        "import matplotlib.pyplot as plt; plt.show()",
        "import statistics, scipy.stats, sklearn.svm",
        "import threading; threading.Timer(600, print).start()",
        "np.seterr(all='raise'); import warnings; warnings.simplefilter('error')",
    ],
)
def test_harmless_habits_cost_nothing(judge, action):
    assert lost(judge(squared_loss_that(action), *PAIR)) == {}


@pytest.mark.parametrize(
    ("statement", "mistake"),
    [
        ("HALF = next(n for n in iter(int, 1) if n)", "timeout"),
        ("HALF = os._exit(1)", "crash"),
        ("HALF = float(input())", "not_allowed"),
        ("from no_such_module import HALF", "import_failed"),
    ],
)
def test_a_failed_top_level_statement_costs_only_what_needs_it(judge, nursery, statement, mistake):
    limits = nursery.limits
    nursery.limits = replace(limits, call_seconds=1)
    try:
        results = judge(f"import os\n{statement}\n{squared_loss_that('HALF')}", *PAIR)
    finally:
        nursery.limits = limits
    assert lost(results) == {"squared_loss": mistake}


def test_waiting_for_a_core_is_not_counted(nursery):
    worker = Worker(nursery)
    core = worker.process.cpu_affinity()[:1]
    spin = "import time\nend = time.process_time() + {}\nwhile time.process_time() < end: pass"
    rivals = [
        subprocess.Popen([sys.executable, "-c", spin.format(3)], start_new_session=True)
        for _ in range(4)
    ]
    try:
        for process in [worker.process, *(psutil.Process(rival.pid) for rival in rivals)]:
            process.cpu_affinity(core)
        reply, used = worker.ask(run_request(spin.format(0.5)), seconds=1)
        assert reply == {}
        assert used < 1
        with pytest.raises(Lost):
            worker.ask(run_request(spin.format(5)), seconds=0.2)
    finally:
        worker.close()
        for rival in rivals:
            rival.kill()
            rival.wait()


@pytest.mark.parametrize(
    "experiment",
    [
        "jax.config.update('jax_platform_name', 'gpu')",
        "kept = []\nfor size in [2**n for n in range(26, 6, -1)] * 9:\n"
        "    try: kept.append(np.empty(size))\n    except MemoryError: pass",
        "logs = []\nwhile True: logs.append(open(os.devnull))",
        "jax.jit(lambda w: jax.lax.while_loop(lambda w: w.max() > -1, jnp.sin, w))(jnp.ones(9999))",
    ],
    ids=["gpu", "memory", "files", "compiled loop"],
)
def test_what_an_experiment_leaves_behind_costs_nothing(judge, experiment):
    source = squared_loss_that("import sklearn.isotonic") + experiment
    assert lost(judge(source, "squared_loss", "absolute_loss")) == {}
