"""The figures about the whole."""

from starlette.responses import Response

from gitmem.dashboard.visit import Visit


def figures(visit: Visit) -> Response:
    return visit.page("health.html", health=visit.memory.health())
