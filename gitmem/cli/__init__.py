"""The command line. All terminal output is here."""

import os
import sys


def main() -> None:
    # Our matrices are small, and starting a pool of threads for them costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from gitmem.cli import app

    sys.exit(app.run(sys.argv[1:]))
