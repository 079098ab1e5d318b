"""The verbs that wire an agent's client to this repository."""

from gitmem.api.clone import Clone


class Connecting(Clone):
    pass
