"""The arithmetic of charts. The templates draw them as SVG, with no script."""

import math


def ticks(highest: int) -> range:
    """At most five round steps from zero, of which the last is at least `highest`."""
    magnitude = 10 ** max(len(str(highest)) - 2, 0)
    step = next(magnitude * n for n in (1, 2, 5, 10, 20) if magnitude * n * 5 >= highest)
    return range(0, max(math.ceil(highest / step), 1) * step + 1, step)


def percent(part: float, whole: float) -> str:
    """As an SVG length, which never leaves the chart."""
    return f"{100 * min(max(part / whole, 0), 1) if whole else 0:.2f}%"
