"""`connect` and `disconnect`. Every edit is worked out before the first file is written."""

import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path

from gitmem.conversation import events
from gitmem.errors import Conflict, UsageError
from gitmem.git.repository import Repository
from gitmem.setup.clients import claude, codex, cursor, gemini, vscode
from gitmem.setup.clients.files import Edited, File, Found, OwnFile, unreadable
from gitmem.setup.results import Written
from gitmem.state import location
from gitmem.state.files import write_atomically
from gitmem.state.memos import Memos

# Each gives a client's files for the wanted events. The first file names the MCP server.
CLIENTS: dict[str, Callable[[Collection[str]], list[File]]] = {
    "claude": claude.files,
    "codex": codex.files,
    "cursor": cursor.files,
    "vscode": vscode.files,
    "gemini": gemini.files,
}
HOOKS = {
    "none": (),
    "start": (events.START,),
    "all": (events.START, events.PROMPT, events.COMPACT),
}


def connected(root: Path) -> list[str]:
    """The clients whose files in this work tree start gitmem's server."""
    names = []
    for name, files in CLIENTS.items():
        server = files(())[0]
        with suppress(Conflict):
            names += [name] if server.is_wired(_read(root, server.path)) else []
    return names


def connect(repository: Repository, client: str, hooks: str = "start") -> Written:
    if hooks not in HOOKS:
        raise UsageError(f"hooks must be one of {', '.join(HOOKS)}", "for example, --hooks all")
    root, files = repository.require_work_tree(), _files_of(client, HOOKS[hooks])
    texts = {file.path: _read(root, file.path) for file in files}
    memos, memo = _memos(repository), f"before-{client}"
    # On a second run, or after a teammate's was committed, what is there is not the user's own.
    skill_is_ours = any(isinstance(it, OwnFile) and it.is_wired(texts[it.path]) for it in files)
    if skill_is_ours and client in connected(root):
        found = memos.get(memo)
    else:
        found = {file.path: file.found_in(texts[file.path]) for file in files}
    edits = {file.path: file.wired(texts[file.path], _of(found, file)) for file in files}
    memos.put(memo, found)
    written = _write(root, texts, edits)
    if shutil.which("gitmem"):
        return written
    lost = "gitmem is not on the PATH, which is where the client will look for it"
    return Written(written.files, (*written.warnings, lost))


def disconnect(repository: Repository, client: str) -> Written:
    root = repository.require_work_tree()
    files = _unshared(root, client, _files_of(client, ()))
    texts = {file.path: _read(root, file.path) for file in files}
    found = _memos(repository).get(f"before-{client}")
    edits = {file.path: file.unwired(texts[file.path], _of(found, file)) for file in files}
    return _write(root, texts, edits)


def _files_of(client: str, wanted: Collection[str]) -> list[File]:
    if client not in CLIENTS:
        cause = f"the client must be one of {', '.join(CLIENTS)}"
        raise UsageError(cause, "for example, gitmem connect claude")
    return CLIENTS[client](wanted)


def _unshared(root: Path, client: str, files: list[File]) -> list[File]:
    """Without the skill, while another connected client reads the same one."""
    others = (name for name in connected(root) if name != client)
    shared = {(root / file.path).resolve() for name in others for file in CLIENTS[name](())}
    return [
        file
        for file in files
        if not (isinstance(file, OwnFile) and (root / file.path).resolve() in shared)
    ]


def _memos(repository: Repository) -> Memos:
    return Memos(location.folder_for(repository.git_dir))


def _of(found: Mapping[str, Found], file: File) -> Found:
    return found.get(file.path, {})


def _read(root: Path, path: str) -> str | None:
    file = (root / path).resolve()
    if not file.is_relative_to(root.resolve()):
        hint = "gitmem writes inside the repository only; put a real file or folder there"
        raise Conflict(f"{path} is a link to a place outside this repository", hint)
    try:
        return file.read_bytes().decode(errors="surrogateescape")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise unreadable(path, str(error.strerror)) from None


def _write(root: Path, texts: Mapping[str, str | None], edits: Mapping[str, Edited]) -> Written:
    changed = {path: edit.text for path, edit in edits.items() if edit.text != texts[path]}
    for path, text in changed.items():
        file = (root / path).resolve()
        if text is not None:
            write_atomically(file, text.encode(errors="surrogateescape"))
            continue
        file.unlink()
        # Only an empty folder can be removed this way.
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (root / folder).rmdir()
    warnings = (warning for edit in edits.values() for warning in edit.warnings)
    return Written(tuple(changed), tuple(dict.fromkeys(warnings)))
