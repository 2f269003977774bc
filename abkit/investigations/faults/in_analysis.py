"""Analysis faults: the logs are true, but a plain average of them answers the wrong question."""

from dataclasses import replace

import numpy as np

from abkit.investigations.analysis import Analysis, Estimate, Weights
from abkit.investigations.experiment import DAYS, PLATFORMS, USERS
from abkit.investigations.faults.fault import CLEAR_Z, Fault, arm_name


def fading(analysis: Analysis, days: int) -> Estimate:
    """The lift in each user's first days, minus the lift after them."""
    new = analysis.experiment.age < days
    return analysis.only(new).estimate().minus(analysis.only(~new).estimate())


def by_platform(analysis: Analysis) -> dict[int, Estimate]:
    """The lift on each platform that the analysis keeps."""
    platform = analysis.experiment.platform
    kept = np.unique(platform[analysis.by_user()[1] > 0])
    return {int(p): analysis.only_users(platform == p).estimate() for p in kept}


def _alike(estimates: list[Estimate]) -> bool:
    """Whether Cochran's Q finds no difference, and no lift stands against the rest."""
    from scipy.special import chdtrc

    lifts, ses = np.array(estimates).T
    common = np.average(lifts, weights=ses**-2)
    seems_harmed = common > 0 and (lifts / ses).min() < -1.6
    return chdtrc(len(lifts) - 1, (((lifts - common) / ses) ** 2).sum()) > 0.1 and not seems_harmed


class Novelty(Fault):
    """B gains extra in each user's first three days."""

    name = "novelty"
    happened = "B's lift is larger in each user's first few days in the test, and then settles."
    remedy = "Leave out each user's first days in the test. Three days are enough."
    sign = "Plot the lift by the number of days since the user was assigned."
    tip = "Users can see that B is new, and many of them have tried it out."

    def before(self) -> None:
        self.extra = 0.2 if self.glaring else 0.15
        self.test.lift += self.extra * np.array([1, 0.9, 0.7, 0])[np.minimum(self.test.age, 3)]

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        return [analysis.only(self.test.age >= days) for days in range(3, 8)]

    def is_clear(self, analysis: Analysis) -> bool:
        return fading(analysis, 3).z > CLEAR_Z

    @classmethod
    def is_absent(cls, analysis: Analysis) -> bool:
        return all(fading(analysis, days).z < 1.6 for days in (1, 3, 5))

    def story(self) -> str:
        return "B has an extra lift on the day that a user is assigned, and on the next two days."

    def code(self) -> str:
        return (
            'rows = rows.assign(age=rows["day"] - rows["assigned_day"])\n'
            'print(rows.pivot_table("value", "age", "arm").round(2))\n'
            'rows = rows[rows["age"] >= 3]'
        )


class Ramp(Fault):
    """B gets a small share of the early users, who differ from the later ones."""

    name = "ramp"
    happened = (
        "B's share of new users was raised during the test, and early users differ from later ones."
    )
    remedy = "Compare users who were assigned at the same share, and combine the stages' lifts."
    sign = "Look at `share_b`, and at B's share of the new users, on each day."
    tip = "The team was careful, and did not give B half of the users at once."

    def before(self) -> None:
        test = self.test
        self.last, self.share = int(self.rng.randint(2, 4)), float(self.rng.choice([0.2, 0.25]))
        self.early = test.entry <= self.last
        test.share_b[self.early] = self.share
        test.in_b = self.rng.random_sample(USERS) < test.share_b
        gap = (0.24 if self.glaring else 0.18) * (-1 if self.flatters else 1)
        test.chance += gap * (self.early[test.user] - 0.5)

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        weights: list[Weights] = ["requests", "users", "precision", "equal"]
        staged = [replace(analysis, stage=self.early.astype(int), weights=w) for w in weights]
        by_day = replace(analysis, stage=self.test.entry)
        chance = np.where(self.test.in_b, self.test.share_b, 1 - self.test.share_b)
        weighted = replace(analysis, user_weight=1 / chance)
        return [*staged, by_day, weighted, analysis.only_users(~self.early)]

    def story(self) -> str:
        return (
            f"B got {self.share:.0%} of the new users until day {self.last}, and 50% after that."
            f" The early users have a {'lower' if self.flatters else 'higher'} metric, and most of"
            " them are in A."
        )

    def code(self) -> str:
        return 'print(rows.pivot_table("value", "share_b", "arm").round(2))'


class HugeSpenders(Fault):
    """A few users in one arm have one enormous label each."""

    name = "huge spenders"
    happened = "A few users have values that are many times larger than anyone else's."
    remedy = "Cap the values, as at the labels' 99th percentile, or leave out those users."
    sign = "Look at the largest values in `labels`."
    tip = "A few businesses use the product, as well as ordinary customers."

    def after(self) -> None:
        test, rng = self.test, self.rng
        labelled = np.flatnonzero((test.copies > 0) & (test.in_b[test.user] == self.flatters))
        self.huge = rng.choice(labelled, rng.randint(4, 7), replace=False)
        times = rng.uniform(0.7, 1.3, len(self.huge)) * (100 if self.glaring else 65)
        test.value[self.huge] = np.rint(times * test.mean_value)

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        test, value = self.test, analysis.value
        caps = np.quantile(value[analysis.kept & (value > 0)], [0.99, 0.95, 0.995])
        totals = analysis.by_user()[0]
        shrink = np.minimum(1, np.quantile(totals, 0.99) / np.maximum(totals, 1))
        return [
            *(analysis.of(np.minimum(value, cap)) for cap in caps),
            analysis.of(value * shrink[test.user]),
            analysis.only_users(~np.isin(np.arange(USERS), test.user[self.huge])),
        ]

    def story(self) -> str:
        return (
            f"{len(self.huge)} labels in {arm_name(self.flatters)} are worth"
            f" {self.test.value[self.huge].min():,} dollars or more, where the usual one is worth"
            f" about {self.test.mean_value:.0f}. The model had nothing to do with them."
        )

    def code(self) -> str:
        return (
            'print(rows.nlargest(10, "value")[["user_id", "arm", "value"]])\n'
            'cap = rows.loc[rows["value"] > 0, "value"].quantile(0.99)\n'
            'rows = rows.assign(value=rows["value"].clip(upper=cap))'
        )


class ImmatureLabels(Fault):
    """The logs end on the test's last day, and one arm's labels are slower."""

    name = "immature labels"
    happened = "The logs were exported before all the labels had arrived."
    remedy = "Keep only the requests whose labels had the full time to arrive."
    sign = "Compare the last `arrival_day` with the last request's day, plus the longest delay."
    tip = "The team was in a hurry to see the result."

    def before(self) -> None:
        self.test.b_is_slower = not self.flatters

    def after(self) -> None:
        self.test.copies[self.test.day + self.test.delay > DAYS] = 0
        self.last = DAYS - self.test.label_days

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        return [analysis.only(self.test.day <= last) for last in (self.last, self.last - 1)]

    def story(self) -> str:
        return (
            f"The logs were exported on day {DAYS}, so requests after day {self.last} lack some"
            f" labels. {arm_name(not self.flatters)}'s labels are slower, so it lacks more of them."
        )

    def code(self) -> str:
        return (
            'print("The last label arrived on day", rows["arrival_day"].max())\n'
            f'rows = rows[rows["day"] <= {self.last}]'
        )


class Dilution(Fault):
    """On most requests the two models give the same output."""

    name = "dilution"
    happened = "On most requests both models give the same output, so B can change nothing there."
    remedy = "Keep only the requests on which the models differ."
    sign = "Look at the share of requests on which `models_differ` is true."
    tip = "B was made by adjusting A, so the two are very alike."

    def before(self) -> None:
        test = self.test
        test.differ = self.rng.random_sample(len(test.user)) < self.rng.uniform(0.3, 0.4)
        test.lift *= test.differ

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        return [analysis.only(self.test.differ)]

    def story(self) -> str:
        return (
            f"The models differ on only {self.test.differ.mean():.0%} of requests. The others"
            " have no lift, and pull the average towards zero."
        )

    def code(self) -> str:
        return (
            'print("The models differ on a share of", rows["models_differ"].mean().round(2))\n'
            'rows = rows[rows["models_differ"]]'
        )


class HarmedSegment(Fault):
    """On one platform, B is much worse than A."""

    name = "harmed segment"
    happened = "On one platform, the lift is negative, and far below the other platforms' lifts."
    remedy = "That platform will keep A. Leave it out, and decide for the others."
    sign = "Estimate the lift on each platform, with its interval."
    tip = "B was trained on data from only three of the four platforms."

    def before(self) -> None:
        test = self.test
        self.platform = int(self.rng.randint(len(PLATFORMS)))
        test.lift[test.platform[test.user] == self.platform] = -0.2 if self.glaring else -0.14

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        return [analysis.only_users(self.test.platform != self.platform)]

    def is_clear(self, analysis: Analysis) -> bool:
        others = by_platform(analysis)
        if (own := others.pop(self.platform, None)) is None:
            return False
        rest = self.remedies(analysis)[0].estimate()
        unharmed = min(rest.z, *(other.z for other in others.values())) > -1.6
        return max(own.z, own.minus(rest).z) < -CLEAR_Z and unharmed and _alike([*others.values()])

    @classmethod
    def is_absent(cls, analysis: Analysis) -> bool:
        return _alike([*by_platform(analysis).values()])

    def story(self) -> str:
        return f"B is much worse than A on {PLATFORMS[self.platform]}, and only there."

    def code(self) -> str:
        return (
            'print(rows.pivot_table("value", "platform", "arm").round(2))\n'
            f'rows = rows[rows["platform"] != "{PLATFORMS[self.platform]}"]'
        )


ANALYSIS_FAULTS = {
    f.name: f for f in (Novelty, Ramp, HugeSpenders, ImmatureLabels, Dilution, HarmedSegment)
}
