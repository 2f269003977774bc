"""Carry out a notebook's steps so that a step that hangs or dies costs only itself."""

import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from abkit.grading.process import Died, Process, Runner
from abkit.grading.resource_monitor import TICK_SECONDS, ResourceMonitor, out_of_memory
from abkit.grading.submission import NotGradable
from abkit.grading.worker.outputs import Outputs
from abkit.grading.worker.steps import Place, Step
from abkit.limits import Limits
from abkit.workbook.answer import Answer, Blank, PartAnswer
from abkit.workbook.values import Raised

MOST_RESTARTS = 50


@dataclass(frozen=True)
class Report:
    """How a step ended. `stopped` is why the grader, or a crash, cut it short."""

    outputs: list[Any] = field(default_factory=list)
    error: Raised | None = None
    answer: Any = None
    stopped: str = ""

    @property
    def failure(self) -> Raised | None:
        """The error, or else the reason why it was stopped."""
        return self.error or (Raised("", self.stopped) if self.stopped else None)

    @property
    def part(self) -> PartAnswer:
        """The one part of an answer that the step handed out."""
        return next(iter(Answer.parse(self.answer).parts.values()), Blank())


class _Restart(Exception):
    pass


class Session:
    """One notebook's run. When the process dies, a new one replays the steps but the fatal one."""

    def __init__(
        self, runner: Runner, limits: Limits, files: Mapping[Path, bytes], set_up: Step
    ) -> None:
        self._runner, self._limits, self._files = runner, limits, files
        self._steps = [set_up]
        self._reports: dict[int, Report] = {}
        self._fatal: set[int] = set()
        self._process: Process | None = None
        self._cleanup = ExitStack()
        self._one_at_a_time = False
        self._started = time.monotonic()

    def run(self, steps: Mapping[Place, Step]) -> dict[Place, Report]:
        """Carry out more steps, in the order of their places, after those of earlier calls."""
        first = len(self._steps)
        wanted = dict(enumerate(sorted(steps), first))
        self._steps.extend(steps[place] for place in wanted.values())
        for _ in range(MOST_RESTARTS):
            if all(index in self._reports for index in wanted):
                return {place: self._reports[index] for index, place in wanted.items()}
            try:
                self._attempt(range(first if self._process else 0, len(self._steps)))
            except _Restart:
                self.close()
        raise NotGradable(f"its process died {MOST_RESTARTS} times")

    def errors(self) -> list[Raised]:
        """Those that its cells have raised."""
        return [report.error for report in self._reports.values() if report.error]

    def close(self) -> None:
        """End the process, and remove its folder."""
        self._process = None
        self._cleanup.close()

    def _attempt(self, indices: range) -> None:
        process = self._process = self._process or self._start()
        todo = [index for index in indices if index not in self._fatal]
        for batch in [[index] for index in todo] if self._one_at_a_time else [todo]:
            process.send([self._steps[index] for index in batch])
            for index in batch:
                # A replay may run beside hidden cases, so only a step's first report is kept.
                self._reports.setdefault(index, self._wait(process, index))

    def _start(self) -> Process:
        scratch = tempfile.TemporaryDirectory(dir=self._runner.scratch, ignore_cleanup_errors=True)
        self._folder = Path(self._cleanup.enter_context(scratch))
        for name, content in self._files.items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(content)
        return self._cleanup.enter_context(closing(self._runner.start(self._folder, self._limits)))

    def _wait(self, process: Process, index: int) -> Report:
        monitor = ResourceMonitor(process, self._folder, self._limits)
        while True:
            try:
                raw = process.receive(TICK_SECONDS)
            except Died:
                if monitor.interrupted:
                    raise self._give_up(index, monitor.interrupted) from None
                raise self._suspect(index, "its process died") from None
            if raw is not None and raw.get("out_of_memory"):
                raise self._give_up(index, out_of_memory(self._limits))
            if raw is not None:
                if self._one_at_a_time:
                    self._enforce(monitor, index, finished=True)
                return self._read(raw, monitor.interrupted)
            if monitor.is_due():
                self._enforce(monitor, index, finished=False)

    def _enforce(self, monitor: ResourceMonitor, index: int, *, finished: bool) -> None:
        if time.monotonic() - self._started > self._limits.wall_seconds:
            raise NotGradable(f"it was still running after {self._limits.wall_seconds:g} s")
        if broken := monitor.look():
            raise self._suspect(index, broken)
        if not finished and (reason := monitor.overdue()):
            raise self._give_up(index, reason)

    def _suspect(self, index: int, reason: str) -> _Restart:
        """An earlier step, or the machine, may be to blame. So first go again, a step at a time."""
        if self._one_at_a_time:
            return self._give_up(index, reason)
        self._one_at_a_time = True
        return _Restart()

    def _give_up(self, index: int, reason: str) -> _Restart:
        self._fatal.add(index)
        self._reports[index] = Report(stopped=reason)
        return _Restart()

    def _read(self, raw: dict[str, Any], stopped: str) -> Report:
        outputs = Outputs(self._limits.output_kb)
        for output in raw["outputs"] if isinstance(raw.get("outputs"), list) else ():
            outputs.add(output)
        error = Raised.parse(str(raw["error"])) if raw.get("error") else None
        return Report(outputs.kept, error, raw.get("answer"), stopped)
