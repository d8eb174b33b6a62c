"""The `gmil` command."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from gmil_core.disk import explain_os_error
from gmil_core.errors import InputError


@contextmanager
def _starting_up() -> Iterator[None]:
    """What imports make lasts as long as the process, so the collector need not search it, now or at the exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    own_process = argv is None
    argv = sys.argv[1:] if argv is None else argv
    try:
        with _starting_up() if own_process else nullcontext():
            parser = import_module("gmil_core.cli.options.arguments").build_parser(argv[0] if argv else None)
            arguments = parser.parse_args(argv)
            # Each command is a module, imported only when it runs, so that none waits for another's libraries.
            command = import_module(f"gmil_core.cli.{arguments.command or 'app'}")
        command.run(arguments)
    except (InputError, OSError) as error:
        print(f"gmil: {explain_os_error(error) if isinstance(error, OSError) else error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("gmil: stopped. Earlier outputs are untouched.", file=sys.stderr)
        return 130
    return 0
