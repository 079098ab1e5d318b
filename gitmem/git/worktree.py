"""The work tree, as git sees it. Nothing here writes to the index."""

from gitmem.git.repository import Repository


def files(repository: Repository, folder: str = "") -> list[str]:
    """Tracked and untracked paths, without ignored ones. A listed file may have been deleted."""
    repository.require_work_tree()
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    paths = repository.git("--literal-pathspecs", *listing, "--", folder or ".").split("\0")
    return sorted({path.rstrip("/") for path in paths if path})


def present_files(repository: Repository) -> tuple[set[str], set[str]]:
    """The files on disk, without ignored ones; and those that a sparse checkout leaves out."""
    repository.require_work_tree()
    listing = ("ls-files", "-z", "-t", "--cached", "--others", "--deleted", "--exclude-standard")
    tagged: dict[str, set[str]] = {tag: set() for tag in "HM?RS"}
    for line in repository.git(*listing).split("\0")[:-1]:
        tagged.setdefault(line[0], set()).add(line[2:].rstrip("/"))
    return (tagged["H"] | tagged["M"] | tagged["?"]) - tagged["R"], tagged["S"]
