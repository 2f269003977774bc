"""Small pieces of the messages that commands and pages share."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """Such as "1 day" and "2 days"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Sequence[str], most: int = 10) -> str:
    """The first few items, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return "; ".join(items[:most]) + more


def points(number: float) -> str:
    """A score, to two decimals at most."""
    return f"{round(number, 2) + 0:.2f}".rstrip("0").rstrip(".")


def printable(line: str) -> str:
    """A file's name or a student's could otherwise send commands to the terminal."""
    return "".join(character if character.isprintable() else "?" for character in line)
