"""IPython itself, as a kernel would run it, without a screen, a terminal or other programs."""

import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

_FILE_NAME = re.compile(r"<cell (\d+) from line (\d+)>")


def origin(code: CodeType) -> tuple[int, int]:
    """The cell (0 for a file, or if unknown) and the line at which this code's source starts."""
    match = _FILE_NAME.fullmatch(code.co_filename)
    return (int(match[1]), int(match[2])) if match else (0, 1)


class _Compiler(CachingCompiler):
    next_name = ""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return self.next_name


class Shell(InteractiveShell):
    after_statement: Callable[[], None] | None = None
    first_error: BaseException | None = None  # of the step that is running

    @classmethod
    def start(cls, folder: str) -> "Shell":
        """The process's one shell. IPython keeps its profile in `folder`."""
        config = Config()
        config.HistoryManager.enabled = False
        config.DisplayFormatter.active_types = []  # a last value goes to `_`, but is not drawn
        return cls.instance(config=config, ipython_dir=folder, compiler_class=_Compiler)

    def run_step(self, source: str, cell: int | None, line: int) -> BaseException | None:
        """Run a cell or a statement, and return the error that stopped it."""
        dropped = source.count("\n", 0, len(source) - len(source.lstrip()))  # by IPython
        dropped += source.lstrip().startswith("%%capture")
        self.compile.next_name = f"<cell {cell or 0} from line {line + dropped}>"
        self.first_error = None
        self.execution_count += 1  # for `Out`: keeping a history would format every traceback
        self.run_cell(source)
        return self.first_error

    def run_cell(self, *args: Any, **kwargs: Any) -> ExecutionResult:
        """A magic such as %%capture calls this again, and keeps the result to itself."""
        result = super().run_cell(*args, **kwargs)
        self.first_error = self.first_error or result.error_before_exec or result.error_in_exec
        return result

    async def run_code(self, *args: Any, **kwargs: Any) -> bool:
        failed = await super().run_code(*args, **kwargs)
        if self.after_statement:
            self.after_statement()
        return bool(failed)

    def system(self, cmd: str) -> None:
        """No program can start. `!mkdir` is done all the same, since later code may save there."""
        with suppress(OSError, ValueError):
            program, *words = shlex.split(self.var_expand(cmd, depth=1))
            for folder in words if program == "mkdir" else []:
                if not folder.startswith("-"):
                    Path(folder).mkdir(parents=True, exist_ok=True)

    def getoutput(self, *_: Any, **__: Any) -> SList:
        return SList()

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str, str]:
        return "agg", "agg"

    def _do_nothing(self, *_: Any, **__: Any) -> None:
        pass

    showtraceback = showsyntaxerror = enable_gui = ask_exit = _do_nothing

    def init_virtualenv(self) -> None:
        """The libraries are those of this Python, whatever environment is active."""
