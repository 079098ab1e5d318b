"""The verbs that look at the knowledge as a whole."""

from gitmem.api.clone import Clone


class Surveying(Clone):
    pass
