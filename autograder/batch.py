"""Grade submissions on all cores, each from its files to its result record."""

import multiprocessing
import os
import signal
import tempfile
import traceback
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from .judge.cached_key import load_key
from .judge.judge import Judge
from .judge.preflight import check_confinement, check_reference
from .judge.properties import graded_tests
from .model.course import Course
from .model.errors import Refusal, Unreadable
from .model.results import GRADER_FAULT, Result
from .read.intake import Submission
from .sandbox.confine import die_with_parent
from .sandbox.workers import Nursery

_judge: Judge  # in a pool process, inherited by fork


def grade_all(
    submissions: list[Submission], course: Course, nursery: Nursery, private: list[Path]
) -> Generator[Result, None, None]:
    """Results as they come, but none until the reference has earned full marks here."""
    judge = Judge(course, load_key(course, course.seed), nursery)
    list(graded_tests())  # imported once, before the fork
    check_confinement(nursery, private)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ProcessPoolExecutor(
        min(cores or 1, len(submissions) + 1), multiprocessing.get_context("fork"), _join, (judge,)
    )
    try:
        reference = pool.submit(_check_reference)
        pending = as_completed([pool.submit(_grade, submission) for submission in submissions])
        reference.result()
        for finished in pending:
            yield finished.result()
    except BrokenProcessPool:
        raise Refusal("A grading process was killed. Run this again to go on.") from None
    finally:
        for process in multiprocessing.active_children():
            process.kill()
        pool.shutdown(cancel_futures=True)


def grade_submission(submission: Submission, judge: Judge) -> Result:
    result = Result(submission.student)
    try:
        with tempfile.TemporaryDirectory(dir=judge.nursery.folder) as folder:
            work = submission.read(Path(folder), judge.course)
        result.file, result.language, result.written = work.file, work.language, work.written
        result.authors, result.numbering = work.authors, work.numbering
        result.repairs += work.repairs
        result.attention += work.attention
        judgement = judge.judge(work.program, work.language, work.held)
        result.exercises = judgement.exercises
        result.repairs += judgement.repairs
        result.attention += judgement.attention
    except Unreadable as problem:
        result.status, result.detail = problem.status, problem.detail
    except (OSError, Refusal):  # the machine's fault: stop, rather than blank every student
        raise
    except Exception:
        result.status, result.detail = GRADER_FAULT, traceback.format_exc(limit=-1)
    if faulty := [name for name, exercise in result.exercises.items() if exercise.fault]:
        result.status, result.detail = GRADER_FAULT, f"The grader failed on {', '.join(faulty)}."
    return result


def _join(judge: Judge) -> None:
    global _judge
    _judge = judge
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the run
    die_with_parent()


def _check_reference() -> None:
    check_reference(_judge)


def _grade(submission: Submission) -> Result:
    return grade_submission(submission, _judge)
