"""How useful a learning is likely to be, whatever the task. It only breaks ties."""

from datetime import date

from gitmem.model.learning import Learning

# In days. Conventions and decisions do not decay.
HALF_LIVES = {"hypothesis": 7, "workaround": 14, "incident": 90, "pattern": 180}
# Scores that are closer than this count as nearly equal.
TIE = 0.04


def freshness(learning: Learning, day: date) -> float:
    written = learning.updated or learning.created
    if written is None or learning.type not in HALF_LIVES:
        return 1.0
    return float(0.5 ** (max((day - written).days, 0) / HALF_LIVES[learning.type]))


def utility(learning: Learning, times_recalled: int, day: date) -> float:
    return learning.impact * freshness(learning, day) * max(0.5, 0.95 ** min(times_recalled, 100))
