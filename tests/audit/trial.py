"""Grade variants of the reference, on all cores."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

from autograder.judge.cached_key import load_key
from autograder.judge.judge import Judge
from autograder.model.course import load_course
from autograder.read import program_from_cells
from autograder.sandbox.workers import Nursery


def judge_source(nursery, key, source, exercises=None, public=False, call_seconds=None):
    """The results of `exercises` (by default all) for a submission that is this one file."""
    course = load_course()
    program = program_from_cells([source], course)
    chosen = {
        name: replace(exercise, call_seconds=call_seconds or exercise.call_seconds)
        for name, exercise in course.exercises.items()
        if exercises is None or name in exercises
    }
    return (
        Judge(replace(course, exercises=chosen), key, nursery, public)
        .judge(program, "en")
        .exercises
    )


def with_dependants(source, changed):
    """The exercises whose marks a change to these could move."""
    course = load_course()
    program = program_from_cells([source], course)
    return [
        name
        for name, exercise in course.exercises.items()
        if {name, *exercise.also_runs, *program.uses(name)} & set(changed)
    ]


_shared = None


def report(title, misses, among):
    """Prints a line of the audit, and returns the number of misses."""
    print(f"{title:<52}{len(misses):>4} of {len(among)}", *(f"\n    {miss}" for miss in misses))
    return len(misses)


def in_parallel(function, items, seeds=(), keys=()):
    """`function(nursery, keys, item)` for each item, in order, with a key for each seed."""
    global _shared
    course = load_course()
    keys = [*(load_key(course, seed) for seed in seeds), *keys]
    with Nursery(course) as nursery:
        _shared = function, nursery, keys
        with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
            return list(pool.map(_call, items))


def _call(item):
    function, nursery, keys = _shared
    return function(nursery, keys, item)
