"""The `autograder` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .model import folders
from .model.course import COURSE_VARIABLE, DATA, Course, load_course
from .model.errors import Refusal
from .model.results import Result
from .model.store import locked, read_results, write_file
from .model.words import LANGUAGES

SUBMISSIONS = Path("submissions")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    options = _parser().parse_args()
    if options.course:
        os.environ[COURSE_VARIABLE] = options.course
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
    course = argparse.ArgumentParser(add_help=False)
    course.add_argument("--course", help="use solution/COURSE.toml (default: the output folder's)")
    folder = argparse.ArgumentParser(add_help=False, parents=[course])
    folder.add_argument("--out", type=_path, help=f"the output folder (default: {folders.RESULTS})")
    folder.add_argument("--remember", type=_path, help="a file that names the last output folder")
    folder.add_argument("--language", choices=LANGUAGES, help="write all feedback in this language")

    grade = commands.add_parser("grade", parents=[folder], help="grade a class")
    grade.add_argument("path", nargs="?", help="an LMS's zip, a folder of students, or one file")
    grade.add_argument("--student", help="grade this student alone, even if nothing changed")
    grade.add_argument(
        "--unconfined", action="store_true", help="let students' code run with all your rights"
    )
    grade.add_argument(
        "--earlier",
        action="append",
        type=_path,
        metavar="FOLDER",
        help="an earlier year's output folder, to look for copies from; it is remembered",
    )
    grade.set_defaults(run=_grade)

    mark = commands.add_parser("mark", parents=[folder], help="mark answers in a browser")
    mark.add_argument("--port", type=int, help="default: the last one used, if it is free")
    mark.add_argument("--no-browser", action="store_true", help="only print the address")
    mark.set_defaults(run=_mark)

    split = commands.add_parser("split", parents=[folder], help="share out the unread answers")
    split.add_argument("--markers", default="", help="their names, with commas between")
    split.add_argument("--by", choices=["question", "students"], default="question")
    split.set_defaults(run=_split)

    collect = commands.add_parser("collect", parents=[folder], help="take in the markers' files")
    collect.add_argument("files", nargs="*", type=_path, help="or folders (default: OUT/team)")
    collect.set_defaults(run=_collect)

    export = commands.add_parser("export", parents=[folder], help="fill the LMS's worksheet")
    export.add_argument("worksheet", help="Moodle's grading worksheet or Canvas's gradebook")
    export.add_argument("--column", help="the Canvas assignment to fill, if there are several")
    export.set_defaults(run=_export)

    for name, run, purpose in [
        ("assignment", _assignment, "build the handout"),
        ("gradescope", _gradescope, "build Gradescope's zip"),
    ]:
        commands.add_parser(name, parents=[course], help=purpose).set_defaults(run=run)
    return parser


def _grade(options: argparse.Namespace) -> None:
    if sys.platform == "win32":
        raise Refusal("Grading needs Linux: on Windows, run it under WSL 2.")
    from .grade import grade

    if options.path == "":
        raise Refusal("The path of the submissions is empty.")
    path: Path | None
    if options.path:
        path, out = _path(options.path), options.out or folders.RESULTS
    else:
        path, out = _unnamed_class(options)
    course = _course_of(out)
    summary, refused = grade(
        path,
        out,
        course,
        options.student,
        options.language,
        options.unconfined,
        options.earlier or [],
    )
    print(_printable(summary))
    if options.remember and out != folders.SAMPLE_RESULTS and path != DATA / "sample_class":
        write_file(options.remember, f"{out.absolute()}\n")
    if refused:
        raise Refusal(
            "\n".join([*refused, "Those rows were left out, and they stop `make export`."])
        )


def _unnamed_class(options: argparse.Namespace) -> tuple[Path | None, Path]:
    """The submissions, or None for those that the output folder remembers, and that folder."""
    out = folders.output_folder(options.out, options.remember)
    if folders.sources(out):
        print(_printable([f"Grading again the class of {out}."]))
        return None, out
    if SUBMISSIONS.exists():
        print(f"Grading {SUBMISSIONS}/.")
        return SUBMISSIONS, out
    if folders.holds_results(out):
        raise Refusal(f"{out} does not say where its class came from: name it in SUBMISSIONS.")
    path = DATA / "sample_class"
    print(f"There is no {SUBMISSIONS}/ folder: grading the synthetic sample class in {path}.")
    return path, options.out or folders.SAMPLE_RESULTS  # apart from any real class


def _mark(options: argparse.Namespace) -> None:
    from .marks.server import Desk, Server
    from .marks.store import Store
    from .marks.totals import class_marks
    from .publish import StaffFiles, publish, publish_address

    with _graded_folder(options) as (out, course, results):
        store, files = Store.read(out), StaffFiles(out, course, results)

        def on_change() -> None:
            files.write(class_marks(course, results, store))

        on_change()
        server = Server(Desk(course, files.cases.to_mark, store, on_change), options.port)
        publish_address(out, server.address)
        server.run(open_browser=not options.no_browser)
        publish_address(out, None)
        publish(out, course, options.language)
    print(_printable([f"Marks are saved, and the pages in {out} are up to date."]))


def _split(options: argparse.Namespace) -> None:
    from .marks.cases import Cases
    from .marks.store import Store
    from .marks.team import split

    with _graded_folder(options) as (out, course, results):
        to_mark = Cases(out, results).to_mark
        print(_printable(split(course, to_mark, Store.read(out), options.markers, options.by)))


def _collect(options: argparse.Namespace) -> None:
    from .marks.cases import Cases
    from .marks.store import Store
    from .marks.team import collect
    from .publish import publish

    with _graded_folder(options) as (out, course, results):
        to_mark = Cases(out, results).to_mark
        lines, refused = collect(course, to_mark, Store.read(out), options.files or [out / "team"])
        publish(out, course, options.language)
    print(_printable(lines))
    if refused:
        raise Refusal("\n".join(refused))


def _export(options: argparse.Namespace) -> None:
    from .publish.lms import export

    if not options.worksheet:
        raise Refusal("Name the LMS's worksheet: make export WORKSHEET=file.csv")
    with _graded_folder(options) as (out, course, _):
        summary = export(_path(options.worksheet), out, course, options.column, options.language)
    print(_printable(summary.split("\n")))


@contextmanager
def _graded_folder(options: argparse.Namespace) -> Iterator[tuple[Path, Course, dict[str, Result]]]:
    """Held, and with a store that is up to date even if the last run was cut short."""
    from .marks import sync
    from .marks.moves import apply_prices

    out = folders.output_folder(options.out, options.remember)
    if not (options.out or folders.holds_results(out)):
        out = folders.SAMPLE_RESULTS if folders.holds_results(folders.SAMPLE_RESULTS) else out
    none = Refusal(f"{out} holds no results: run `make grade` first, or name the folder in OUT.")
    if not folders.holds_results(out):
        raise none
    if not options.out and out != folders.RESULTS:
        print(_printable([f"Using {out}."]))
    course = _course_of(out)
    with locked(out):
        if not (results := read_results(out)):
            raise none
        for note in apply_prices(out, course, results.values()) + sync(out, course, results):
            print(_printable([note]))
        yield out, course, results


def _course_of(out: Path) -> Course:
    """The folder's own. It is put in the environment, where subprocesses find it."""
    own = folders.course_of(out)
    course = load_course(os.environ.get(COURSE_VARIABLE) or own)
    if own not in (None, course.id):
        raise Refusal(f"{out} was graded with COURSE={own}: name another OUT for {course.id}.")
    os.environ[COURSE_VARIABLE] = course.id
    return course


def _assignment(_: argparse.Namespace) -> None:
    from .build import build

    print(_printable(build()))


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
