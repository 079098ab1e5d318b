"""Whether a run may be called done, and if not, exactly what is missing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from gitmem.runs.run import Receipt, Run

GATED = ("coding", "eval", "rca")
LONGEST_WAIVER = timedelta(days=90)
# What the caller must state, for each ground other than a receipt.
CLAIMS = {
    "acceptable_failure": ("failed_command", "residual_risk", "owner", "expires"),
    "override": ("override", "authorized_by"),
}
_NO_OVERRIDE = "for an override over MCP, allow_mcp_override: true in the published .gitmem.yaml"


@dataclass(frozen=True)
class Decision:
    basis: str | None
    missing: tuple[str, ...] = ()


def decide(run: Run, claims: Mapping[str, str], day: date, *, may_override: bool) -> Decision:
    """`claims` are the grounds that the caller gave. The run's receipts know if they are stale."""
    if run.task_type not in GATED:
        return Decision("not_required")
    gaps = {"receipt": _receipt_gaps(run.receipts)}
    if claims.keys() & CLAIMS["acceptable_failure"]:
        gaps["acceptable_failure"] = _lacking("acceptable_failure", claims) + _late(claims, day)
    if claims.keys() & CLAIMS["override"]:
        gaps["override"] = _lacking("override", claims) if may_override else [_NO_OVERRIDE]
    for ground, missing in gaps.items():
        if not missing:
            return Decision(ground)
    # The ground that the caller tried for comes first, and any one of them would do.
    first, *others = reversed(gaps.values())
    alternatives = [gap for missing in others for gap in (f"or else {missing[0]}", *missing[1:])]
    return Decision(None, (*first, *alternatives))


def latest(receipts: Sequence[Receipt]) -> list[Receipt]:
    """For each command, its latest receipt for the current content."""
    by_command: dict[str, Receipt] = {}
    for receipt in receipts:
        command = " ".join(receipt.command.split())
        failed = command in by_command and not by_command[command].passed
        # Running no test is no pass, so it does not mend a failure either.
        if not receipt.stale and not (failed and receipt.passed and receipt.tests == 0):
            by_command[command] = receipt
    return list(by_command.values())


def _receipt_gaps(receipts: Sequence[Receipt]) -> list[str]:
    current = latest(receipts)
    if failed := [it.command for it in current if not it.passed]:
        return [f"a passing receipt for `{it}`, which failed on this content" for it in failed]
    if any(it.tests != 0 for it in current):
        return []
    if current:
        return [f"a receipt with tests in it: `{it.command}` reported zero tests" for it in current]
    if receipts:
        return [f"a new receipt: that of `{receipts[-1].command}` is stale, since files changed"]
    return ["a passing receipt: run the checks, then record them with `gitmem run receipt`"]


def _lacking(ground: str, claims: Mapping[str, str]) -> list[str]:
    flags = (f"--{name.replace('_', '-')}" for name in CLAIMS[ground] if name not in claims)
    return [f"{flag}, for an {ground.replace('_', ' ')}" for flag in flags]


def _late(claims: Mapping[str, str], day: date) -> list[str]:
    last = day + LONGEST_WAIVER
    if "expires" not in claims or day <= date.fromisoformat(claims["expires"]) <= last:
        return []
    return [f"an expiry in the next {LONGEST_WAIVER.days} days: --expires from {day} to {last}"]
