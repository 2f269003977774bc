"""Data faults: the logs are not a true record of a randomised test on people."""

import numpy as np

from abkit.investigations.analysis import Analysis
from abkit.investigations.experiment import DAYS, PLATFORMS, USERS, Array, Experiment
from abkit.investigations.faults.fault import CLEAR_Z, Fault, arm_name


def split_z(test: Experiment, users: Array) -> float:
    """How far B's number of these users is from the plan, in standard errors."""
    users = users & test.logged & ~test.in_both
    share = test.share_b[users]
    return abs(float((test.in_b[users] - share).sum() / np.sqrt(share @ (1 - share))))


class BrokenSplit(Fault):
    """One platform loses the least successful users of one arm."""

    name = "broken split"
    happened = "On one platform, many of one arm's users are missing from all the logs."
    remedy = "Leave out that platform, in both arms."
    sign = "Compare B's share of the users with `share_b`, on each platform."
    tip = "One platform had a new release just before the test."

    def after(self) -> None:
        test = self.test
        self.platform = int(self.rng.randint(len(PLATFORMS)))
        users = np.flatnonzero((test.platform == self.platform) & (test.in_b == self.flatters))
        success = np.bincount(test.user, test.copies) / np.bincount(test.user)
        order = np.argsort(success[users] + self.rng.normal(0, 0.1, len(users)))
        self.lost = users[order[: round(len(users) * (0.7 if self.glaring else 0.6))]]
        test.logged[self.lost] = False

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        return [analysis.only_users(self.test.platform != self.platform)]

    def is_clear(self, analysis: Analysis) -> bool:
        everyone = np.ones(USERS, bool)
        overall, own = (
            split_z(self.test, u) for u in (everyone, self.test.platform == self.platform)
        )
        return overall > 3.4 and own > CLEAR_Z and self.is_absent(self.remedies(analysis)[0])

    @classmethod
    def is_absent(cls, analysis: Analysis) -> bool:
        test = analysis.experiment
        platforms = np.unique(test.platform[analysis.by_user()[1] > 0])
        each = all(split_z(test, test.platform == platform) < 2.2 for platform in platforms)
        return each and split_z(test, np.isin(test.platform, platforms)) < 1.9

    def story(self) -> str:
        return (
            f"On {PLATFORMS[self.platform]}, {len(self.lost)} of {arm_name(self.flatters)}'s users"
            " are missing. Few of their requests had a label, so those who remain look better."
        )

    def code(self) -> str:
        return (
            'print(pd.crosstab(users["platform"], users["arm"]))\n'
            f'rows = rows[rows["platform"] != "{PLATFORMS[self.platform]}"]'
        )


class Bots(Fault):
    """A few accounts, most of them in one arm, make many requests that never get a label."""

    name = "bots"
    happened = "A few accounts are programs, which make far more requests than any person."
    remedy = "Leave out those accounts."
    sign = "Count each user's requests, and look at the largest counts."
    tip = "The servers were busier than the number of users would suggest."

    def before(self) -> None:
        test, rng = self.test, self.rng
        early = [np.flatnonzero((test.entry == 1) & (test.in_b == b)) for b in (False, True)]
        many = rng.choice(early[not self.flatters], rng.randint(8, 12), replace=False)
        self.bots = np.r_[many, rng.choice(early[self.flatters], 1)]
        size = len(self.bots) * (130 if self.glaring else 90)
        taken = rng.choice(np.flatnonzero(test.age > 0), size, replace=False)
        test.user[taken] = rng.choice(self.bots, size)

    def after(self) -> None:
        self.test.copies[np.isin(self.test.user, self.bots)] = 0

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        counts = np.bincount(self.test.user)
        limits = (30, np.quantile(counts, 0.99), np.quantile(counts, 0.995))
        return [analysis.only_users(counts <= limit) for limit in limits]

    def story(self) -> str:
        counts = np.bincount(self.test.user)[self.bots]
        return (
            f"{len(self.bots)} accounts are bots, with {counts.min()} to {counts.max()} requests"
            f" each and no labels. All but one are in {arm_name(not self.flatters)}."
        )

    def code(self) -> str:
        return (
            'print(rows["user_id"].value_counts().head(15))\n'
            'rows = rows[rows.groupby("user_id")["day"].transform("size") <= 30]'
        )


class _OnSomeDays(Fault):
    """It strikes one arm's requests on a few days, which are never among the last five."""

    def choose(self, length: int, in_b: bool, share: float) -> Array:
        test = self.test
        self.first = int(self.rng.randint(2, DAYS - 3 - length))
        self.last, self.in_b = self.first + length - 1, in_b
        struck = ~self.outside() & (test.in_b[test.user] == in_b)
        return struck & (self.rng.random_sample(len(struck)) < share)

    def outside(self, margin: int = 0) -> Array:
        return (self.test.day < self.first - margin) | (self.test.day > self.last + margin)

    @property
    def where(self) -> str:
        return f"{arm_name(self.in_b)}'s requests on days {self.first} to {self.last}"


class DuplicatedEvents(_OnSomeDays):
    """Some labels are logged twice."""

    name = "duplicated events"
    happened = "Some labels were logged twice."
    remedy = "Count each label once."
    sign = "Check whether any `request_id` is in `labels` more than once."
    tip = "The job that writes the labels was restarted several times."

    def after(self) -> None:
        self.test.copies[self.choose(3, self.flatters, 0.9 if self.glaring else 0.6)] *= 2

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        once = analysis.of(self.test.value * (self.test.copies > 0))
        return [once, analysis.only(self.outside())]

    def story(self) -> str:
        return f"{(self.test.copies > 1).sum()} labels were logged twice, all for {self.where}."

    def code(self) -> str:
        return (
            'print(rows["request_id"].duplicated().sum(), "labels are repeated")\n'
            'rows = rows.drop_duplicates("request_id")'
        )


class LostEvents(_OnSomeDays):
    """Most labels of one arm are lost, for a few days' requests."""

    name = "lost events"
    happened = "For the requests of a few days, most of one arm's labels were never logged."
    remedy = "Leave out those days' requests, in both arms."
    sign = (
        "Plot each arm's metric by the day of the request, and look for a dip in one arm that is"
        " over before the test ends."
    )
    tip = "The logging service had an outage during the test."

    def after(self) -> None:
        length = int(self.rng.randint(2, 4))
        self.test.copies[self.choose(length, not self.flatters, 0.95 if self.glaring else 0.8)] = 0

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        own_arm = self.test.in_b[self.test.user] == self.in_b
        kept = (self.outside(), self.outside(1), self.outside() | ~own_arm)
        return [analysis.only(requests) for requests in kept]

    def story(self) -> str:
        return f"Most labels for {self.where} were lost."

    def code(self) -> str:
        return (
            'print(rows.pivot_table("value", "day", "arm").round(2))\n'
            f'rows = rows[~rows["day"].between({self.first}, {self.last})]'
        )


class BothArms(Fault):
    """Some users are assigned twice, and each of their requests is served by either model."""

    name = "both arms"
    happened = "Some users were assigned to both arms, and were served by both models."
    remedy = "Leave out those users."
    sign = "Check whether any `user_id` is in `assignments` more than once."
    tip = "Arms are assigned to devices, and many people own two."

    def before(self) -> None:
        self.test.in_both = self.rng.random_sample(USERS) < (0.3 if self.glaring else 0.22)

    def remedies(self, analysis: Analysis) -> list[Analysis]:
        return [analysis.only_users(~self.test.in_both)]

    def story(self) -> str:
        return (
            f"{self.test.in_both.sum()} users are in both arms. A join counts their requests in"
            " both, which pulls the lift towards zero."
        )

    def code(self) -> str:
        return (
            'twice = users.loc[users["user_id"].duplicated(), "user_id"]\n'
            'print(len(twice), "users are in both arms")\n'
            'rows = rows[~rows["user_id"].isin(twice)]'
        )


DATA_FAULTS = {f.name: f for f in (BrokenSplit, Bots, DuplicatedEvents, LostEvents, BothArms)}
