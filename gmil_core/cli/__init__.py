"""The `gmil` command."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module

from gmil_core.cli.arguments import build_parser
from gmil_core.disk import explain_os_error
from gmil_core.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    arguments = build_parser(argv[0] if argv else None).parse_args(argv)
    try:
        # Each command is a module, imported only when it runs, so that none waits for another's libraries.
        import_module(f"gmil_core.cli.{arguments.command or 'app'}").run(arguments)
    except (InputError, OSError) as error:
        print(f"gmil: {explain_os_error(error) if isinstance(error, OSError) else error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("gmil: stopped. Earlier outputs are untouched.", file=sys.stderr)
        return 130
    return 0
