"""`python -m abkit` is the `abkit` command."""

from abkit.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
