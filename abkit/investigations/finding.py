"""What sound analyses find in an experiment, and whether they all agree."""

from dataclasses import dataclass
from functools import cached_property

from abkit.investigations.analysis import Analysis, Estimate
from abkit.investigations.experiment import Experiment
from abkit.investigations.faults import ANALYSIS_FAULTS, DATA_FAULTS, FAULTS, Fault

DECISIONS = ("ship", "hold", "stop for lift", "stop for guardrail")
Z = 1.96
# Beyond the sound analyses' own range: for a lift in standard errors, and for a standard error as
# a share of itself. That covers a bootstrap, rounding, and remedies that differ in a detail.
LIFT_SLACK, SE_SLACK = 0.3, 0.12
WIDEST = 1.5  # the sound lifts' range, in standard errors


@dataclass(frozen=True)
class Finding:
    """`faults` has any data fault first. `worthwhile` is the minimum worthwhile effect."""

    test: Experiment
    faults: list[Fault]
    worthwhile: float

    @property
    def data_fault(self) -> Fault | None:
        """The one that was planted, if any."""
        return next((fault for fault in self.faults if fault.name in DATA_FAULTS), None)

    @property
    def analysis_fault(self) -> Fault | None:
        """The one that was planted, if any."""
        return next((fault for fault in self.faults if fault.name in ANALYSIS_FAULTS), None)

    def analyses(self, faults: list[Fault]) -> list[Analysis]:
        """Every sound way to deal with these faults, and no others."""
        found = [Analysis.raw(self.test)]
        for fault in faults:
            found = [remedied for analysis in found for remedied in fault.remedies(analysis)]
        return found

    @cached_property
    def sound(self) -> list[Analysis]:
        """The analyses that deal with every fault."""
        return self.analyses(self.faults)

    @cached_property
    def estimate(self) -> Estimate:
        """The first sound analysis's."""
        return self.sound[0].estimate()

    @cached_property
    def estimates(self) -> list[Estimate]:
        """Each sound analysis's."""
        return [self.estimate, *(analysis.estimate() for analysis in self.sound[1:])]

    @property
    def lift_range(self) -> tuple[float, float]:
        """The lifts that count as right."""
        lifts, slack = [e.lift for e in self.estimates], LIFT_SLACK * self.estimate.se
        return min(lifts) - slack, max(lifts) + slack

    @property
    def se_range(self) -> tuple[float, float]:
        """The standard errors that count as right."""
        ses = [e.se for e in self.estimates]
        return min(ses) * (1 - SE_SLACK), max(ses) * (1 + SE_SLACK)

    @property
    def true_lift(self) -> float:
        """What was planted, on the requests that a sound analysis keeps."""
        return 100 * self.test.mean_value * float(self.test.lift[self.sound[0].kept].mean())

    def lift_with(self, ignored: Fault) -> float:
        """The lift if one fault is not dealt with."""
        return self.analyses([f for f in self.faults if f is not ignored])[0].estimate().lift

    @cached_property
    def broken_guardrails(self) -> list[str]:
        """Those that rise by more than their margin."""
        rises = self.sound[0].guardrails
        return [name for name, rise in rises.items() if rise.lift > self.test.margins[name]]

    @property
    def decision(self) -> str:
        """What the team's rule gives."""
        return "stop for guardrail" if self.broken_guardrails else self._by_lift(*self.estimate)

    def _by_lift(self, lift: float, se: float) -> str:
        if abs(lift - self.worthwhile) <= Z * se:
            return "hold"
        return "ship" if lift > self.worthwhile else "stop for lift"

    def is_clear(self) -> bool:
        """Whether every sound analysis names the same faults and takes the same decision."""
        return self._one_decision() and self._faults_matter() and self._signs_are_clear()

    def _one_decision(self) -> bool:
        low, high = self.lift_range
        if high - low > (WIDEST + 2 * LIFT_SLACK) * self.estimate.se:
            return False
        decisions = {
            self._by_lift(lift + way * LIFT_SLACK * se, se * (1 + stretch * SE_SLACK))
            for lift, se in self.estimates
            for way in (-1, 1)
            for stretch in (-1, 1)
        }
        return len(decisions) == 1 and all(
            abs(rise.lift - self.test.margins[name]) > 3 * rise.se
            and (rise.lift > self.test.margins[name]) == (name in self.broken_guardrails)
            for analysis in (Analysis.raw(self.test), self.sound[0], self.sound[-1])
            for name, rise in analysis.guardrails.items()
        )

    def _faults_matter(self) -> bool:
        """Whether ignoring any fault, or all of them, gives a wrong lift."""
        (low, high), slack = self.lift_range, LIFT_SLACK * self.estimate.se
        lifts = [self.lift_with(fault) for fault in self.faults]
        lifts += [Analysis.raw(self.test).estimate().lift] * (len(self.faults) > 1)
        return not any(low - slack < lift < high + slack for lift in lifts)

    def _signs_are_clear(self) -> bool:
        planted = {fault.name for fault in self.faults}
        others = (kind for name, kind in FAULTS.items() if name not in planted)
        return all(
            fault.is_clear(self.analyses(self.faults[:place])[0])
            for place, fault in enumerate(self.faults)
        ) and all(kind.is_absent(self.sound[0]) for kind in others)
