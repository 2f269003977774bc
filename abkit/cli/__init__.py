"""The `abkit` command: arguments and output. Each command imports what it needs when it runs."""

import atexit
import gc
import io
import sys

from abkit.cli.arguments import parser
from abkit.cli.shared import Arguments
from abkit.errors import UserError


def main(argv: list[str] | None = None) -> int:
    """Run a command. An error that the user can fix takes one line."""
    words = sys.argv[1:] if argv is None else argv
    split = words.index("--") if words[:1] == ["learn"] and "--" in words else len(words)
    args = parser().parse_args(words[:split] or ["--help"], Arguments(jupyter=words[split + 1 :]))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name must not stop a command in any locale
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # with the default, sweeping the libraries is a fifth of a command
    atexit.register(gc.freeze)  # and the last sweep, at exit, is another
    # jsonschema would spend a second building this package's parsers of IRIs. No notebook has one.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        return args.run(args)
    except (UserError, OSError) as error:
        print(f"abkit: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("abkit: stopped. Run the command again to finish.", file=sys.stderr)
        return 130
