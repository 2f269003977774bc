"""What one submission may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """The `[limits]` table of a course's `abkit.toml`."""

    cpu_seconds: float = 30  # for each cell
    waiting_seconds: float = 30  # for each cell, asleep or blocked
    wall_seconds: float = 900  # for each notebook; past it, nothing is scored
    memory_mb: float = 2048
    processes: float = 64  # threads included
    output_kb: float = 100  # of text, for each cell; the rest is cut
    file_mb: float = 100  # for a submitted file, and for all that a notebook writes
