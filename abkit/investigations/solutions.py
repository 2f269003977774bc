"""One investigation's truth in words, and pandas code that reaches it.

The code is written for the faults that were planted, so it solves no other investigation.
"""

from abkit.investigations.analysis import Analysis
from abkit.investigations.finding import Finding, Z

_JOIN = """\
users = {case}.assignments.rename(columns={{"day": "assigned_day"}})
rows = {case}.requests.merge(users, on="user_id").merge({case}.labels, how="left", on="request_id")
rows["value"] = rows["value"].fillna(0)"""

_COMPARE = '''\
def compare(rows):
    """The lift for every 100 requests, and its variance by the delta method."""
    means, variance = {}, 0
    for arm, own in rows.groupby("arm"):
        means[arm] = own["value"].mean()
        residuals = (own["value"] - means[arm]).groupby(own["user_id"]).sum()
        variance += (residuals**2).sum() / len(own) ** 2
    return 100 * (means["B"] - means["A"]), 100**2 * variance'''

_POOLED = "lift, variance = compare(rows)"
_STAGED = """\
lift = variance = 0
for _, stage in rows.groupby("share_b"):
    own_lift, own_variance = compare(stage)
    lift += own_lift * len(stage) / len(rows)
    variance += own_variance * (len(stage) / len(rows)) ** 2"""


def worked_code(finding: Finding, case: str) -> str:
    """It reads the logs from the variable `case`, and sets `lift` and `variance`."""
    steps = [f"# {fault.name.capitalize()}\n{fault.code()}" for fault in finding.faults]
    slow = f'rows.assign(slow=rows["latency_ms"] > {finding.test.slow_ms})'
    guardrails = f'print({slow}.groupby("arm")[["slow", "error"]].mean())'
    estimate = _STAGED if finding.sound[0].stage.any() else _POOLED
    setup = "\n\n".join([_JOIN.format(case=case), *steps])
    return f"{setup}\n\n\n{_COMPARE}\n\n\n{estimate}\n{guardrails}"


def truth(finding: Finding) -> str:
    """What was planted, what a sound analysis finds, and the decision, in Markdown."""
    test, (lift, se) = finding.test, finding.estimate
    lines = [f"**{f.name.capitalize()}.** {f.story()}" for f in finding.faults] or ["**No fault.**"]
    digits = 0 if test.setting.typical_value else 1

    def shown(value: float) -> str:
        return f"{value:z.{digits}f}".replace("-", "−")

    raw = Analysis.raw(test).estimate().lift
    lines.append(
        f"**The lift**, in {test.setting.metric} for every 100 requests. A sound analysis gives"
        f" {shown(lift)} (95% interval {shown(lift - Z * se)} to {shown(lift + Z * se)})."
        + f" The raw logs give {shown(raw)}."
        * bool(finding.faults)
        + f" The minimum worthwhile effect is {finding.worthwhile:g}. The planted lift is"
        f" {shown(finding.true_lift)}, which the logs can show only with noise."
    )
    rises = (
        f"{name} {rise.lift:+z.1f}, with a margin of {test.margins[name]}".replace("-", "−")
        for name, rise in finding.sound[0].guardrails.items()
    )
    lines.append(f"**The guardrails' rises**, in percentage points: {'; '.join(rises)}.")
    lines.append(f"**The decision:** {finding.decision}.")
    return "\n".join(f"- {line}" for line in lines)
