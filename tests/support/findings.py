"""The JSON of `check` and `verify`, in a form that is short to compare."""


def places(report):
    return [(it["severity"], it["rule"], it["path"]) for it in report["findings"]]


def only(report):
    assert len(report["findings"]) == 1, report
    return report["findings"][0]


def asserts(kind, target, pattern=None):
    """The value of a learning's `assertions`."""
    return [{"type": kind, "target": target} | ({"pattern": pattern} if pattern else {})]
