"""The `autograder` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .model.course import DATA, load_course
from .model.errors import Refusal
from .model.words import LANGUAGES

SUBMISSIONS, RESULTS, SAMPLE_RESULTS = Path("submissions"), Path("results"), Path("sample-results")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    options = _parser().parse_args()
    try:
        options.run(options)
    except Refusal as refusal:
        sys.exit(_printable(str(refusal).splitlines()))
    except OSError as error:
        sys.exit(_printable([f"Stopped: {error}. Finished work is kept: fix that and run again."]))
    except KeyboardInterrupt:
        print("\nInterrupted. Finished work is kept: run again to go on.", file=sys.stderr)
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("autograder", description="Grade the assignment.")
    commands = parser.add_subparsers(required=True, metavar="command")
    folder = argparse.ArgumentParser(add_help=False)
    folder.add_argument("--out", type=_path, help=f"the output folder (default: {RESULTS})")
    folder.add_argument("--language", choices=LANGUAGES, help="write all feedback in this language")

    grade = commands.add_parser("grade", parents=[folder], help="grade a class")
    grade.add_argument("path", nargs="?", help="an LMS's zip, a folder of students, or one file")
    grade.add_argument("--student", help="grade this student alone, even if nothing changed")
    grade.add_argument(
        "--unconfined", action="store_true", help="let students' code run with all your rights"
    )
    grade.set_defaults(run=_grade)

    mark = commands.add_parser("mark", parents=[folder], help="mark written answers in a browser")
    mark.add_argument("--port", type=int, help="default: a free one")
    mark.add_argument("--no-browser", action="store_true", help="only print the address")
    mark.set_defaults(run=_mark)

    export = commands.add_parser("export", parents=[folder], help="fill the LMS's worksheet")
    export.add_argument("worksheet", help="Moodle's grading worksheet or Canvas's gradebook")
    export.add_argument("--column", help="the Canvas assignment to fill, if there are several")
    export.set_defaults(run=_export)

    commands.add_parser("assignment", help="build the handout").set_defaults(run=_assignment)
    commands.add_parser("gradescope", help="build Gradescope's zip").set_defaults(run=_gradescope)
    return parser


def _grade(options: argparse.Namespace) -> None:
    if sys.platform == "win32":
        raise Refusal("Grading needs Linux: on Windows, run it under WSL 2.")
    from .grade import grade

    path, out = _path(options.path or SUBMISSIONS), options.out or RESULTS
    if options.path == "":
        raise Refusal("The path of the submissions is empty.")
    if options.path is None and not SUBMISSIONS.exists():
        # Its own folder, or its students would stay in the real class's gradebook.
        path, out = DATA / "sample_class", options.out or SAMPLE_RESULTS
        print(f"There is no {SUBMISSIONS}/ folder: grading the synthetic sample class in {path}.")
    elif options.path is None:
        print(f"Grading {SUBMISSIONS}/.")
    summary = grade(path, out, load_course(), options.student, options.language, options.unconfined)
    print(_printable(summary))


def _mark(options: argparse.Namespace) -> None:
    from .marks.formgrader import serve
    from .publish import publish

    with _graded_folder(options) as out:
        serve(out, load_course(), options.port, not options.no_browser)
        publish(out, load_course(), options.language)
    print(_printable([f"Marks are saved, and the pages in {out} are up to date."]))


def _export(options: argparse.Namespace) -> None:
    from .publish import publish
    from .publish.lms import export

    if not options.worksheet:
        raise Refusal("Name the LMS's worksheet: make export WORKSHEET=file.csv")
    with _graded_folder(options) as out:
        publish(out, load_course(), options.language)
        summary = export(_path(options.worksheet), out, load_course(), options.column)
    print(_printable(summary.split("\n")))


@contextmanager
def _graded_folder(options: argparse.Namespace) -> Iterator[Path]:
    """Held, and with a gradebook that is up to date even if the last run was cut short."""
    from .marks import sync
    from .model.store import locked, read_results

    out = options.out or RESULTS
    if not (out / "results").is_dir():
        raise Refusal(f"{out} holds no results: run `make grade` first, or name the folder in OUT.")
    with locked(out):
        for note in sync(out, load_course(), read_results(out)):
            print(_printable([note]))
        yield out


def _assignment(_: argparse.Namespace) -> None:
    from .build import build

    build()
    print("Built assignment/. Upload dist/tp_boosting.zip for students.")


def _gradescope(_: argparse.Namespace) -> None:
    from .build.gradescope import build

    print(f"Built {build(Path('dist'))}. It holds the answers: upload it to Gradescope only.")


def _path(text: str | Path) -> Path:
    """Not every shell expands the ~ in `make grade SUBMISSIONS=~/download.zip`."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises on ~unknown)


def _printable(lines: Iterable[str]) -> str:
    """Students choose their file names, and a terminal obeys control characters."""
    return "\n".join(
        "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines
    )
