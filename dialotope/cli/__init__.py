"""The command line. Results go to standard output; progress and messages go to standard error."""

import os
import sys
from collections.abc import Sequence

from ..parallel import finish
from . import commands
from .parser import build_parser


def main(arguments: Sequence[str] | None = None) -> None:
    args = build_parser().parse_args(arguments)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", str(int(not sys.stderr.isatty())))
    try:
        getattr(commands, args.command)(args)
        sys.stdout.flush()
        finish()
    except KeyboardInterrupt:
        _fail("interrupted", 130)
    except BrokenPipeError:
        _fail(None, 141)
    except Exception as error:
        if os.environ.get("DIALOTOPE_DEBUG"):
            raise
        foreseen = isinstance(error, ValueError | OSError | ImportError)
        _fail(str(error) if foreseen else f"{type(error).__name__}: {error} (DIALOTOPE_DEBUG=1 shows where)", 1)


def _fail(message: str | None, status: int) -> None:
    if message:
        print(f"dialotope: {commands.printable(message)}", file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again at exit, and print a traceback
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
