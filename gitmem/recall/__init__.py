"""From a task to the published learnings that apply to it."""
