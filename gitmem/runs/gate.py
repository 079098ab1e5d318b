"""Whether a run may be called done, and if not, exactly what is missing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from gitmem.runs.run import Receipt, Run

GATED = ("coding", "eval", "rca")
LONGEST_WAIVER = timedelta(days=90)
_FAILURE = ("failed_command", "residual_risk", "owner", "expires")
_OVERRIDE = ("override", "authorized_by")


@dataclass(frozen=True)
class Decision:
    basis: str | None
    missing: tuple[str, ...] = ()


def decide(run: Run, claims: Mapping[str, str], day: date, *, may_override: bool) -> Decision:
    """`claims` are the grounds that the caller gave. The run's receipts know if they are stale."""
    if run.task_type not in GATED:
        return Decision("not_required")
    gaps = {"receipt": _receipt_gaps(run.receipts)}
    if claims.keys() & set(_FAILURE):
        gaps["acceptable_failure"] = _failure_gaps(claims, day)
    if claims.keys() & set(_OVERRIDE):
        gaps["override"] = _lacking("an override", _OVERRIDE, claims)
        if not may_override:
            gaps["override"] = [
                "an override over MCP needs allow_mcp_override in the published .gitmem.yaml"
            ]
    basis = next((ground for ground, missing in gaps.items() if not missing), None)
    return Decision(
        basis, () if basis else tuple(gap for missing in reversed(gaps.values()) for gap in missing)
    )


def latest(receipts: Sequence[Receipt]) -> list[Receipt]:
    """For each command, its latest receipt for the current content."""
    return list({" ".join(it.command.split()): it for it in receipts if not it.stale}.values())


def _receipt_gaps(receipts: Sequence[Receipt]) -> list[str]:
    current = latest(receipts)
    if failed := [it for it in current if not it.passed]:
        return [
            f"a passing receipt for `{it.command}`, which failed on this content" for it in failed
        ]
    if any(it.tests != 0 for it in current):
        return []
    if current:
        return [f"a receipt with tests in it: `{it.command}` reported zero tests" for it in current]
    if receipts:
        return [
            f"a new receipt: files changed after `{receipts[-1].command}` ran, so that one is stale"
        ]
    return ["a passing receipt: run the checks, then record them with `gitmem run receipt`"]


def _failure_gaps(claims: Mapping[str, str], day: date) -> list[str]:
    gaps = _lacking("an acceptable failure", _FAILURE, claims)
    if (
        "expires" in claims
        and not day <= date.fromisoformat(claims["expires"]) <= day + LONGEST_WAIVER
    ):
        gaps.append(
            f"an expiry within {LONGEST_WAIVER.days} days: --expires by {day + LONGEST_WAIVER}"
        )
    return gaps


def _lacking(ground: str, names: Sequence[str], claims: Mapping[str, str]) -> list[str]:
    return [f"--{name.replace('_', '-')}, for {ground}" for name in names if name not in claims]
