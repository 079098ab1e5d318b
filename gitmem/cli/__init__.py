"""The command line. All terminal output is here."""

import gc
import os
import sys


def main() -> None:
    # Imports make many objects and no garbage.
    gc.set_threshold(100_000)
    # Our matrices are small, and starting a pool of threads for them costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    folders = []
    while arguments[:1] == ["-C"] and len(arguments) > 2:
        folders.append(arguments[1])
        arguments = arguments[2:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        # Around click, which is slow to load and exits 2 on a flag that it does not know.
        from gitmem.cli import hooks

        hooks.run(folders, arguments[1:])
        # A thread that ran out of time may still be at work.
        os._exit(0)
    from gitmem.cli import app

    code = app.run(sys.argv[1:])
    # This skips the collection at exit.
    gc.freeze()
    sys.exit(code)
