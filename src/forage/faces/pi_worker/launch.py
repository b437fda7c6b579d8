"""Run as a script by the extension, in an environment that holds forage's dependencies but not forage."""

import os
import sys
from pathlib import Path


def main() -> None:
    # From here on neither a stray print nor a child process can touch the protocol's streams.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.version_info < (3, 11):  # noqa: UP036 - FORAGE_PYTHON may name any interpreter
        sys.exit("forage needs Python 3.11 or newer. Correct or unset FORAGE_PYTHON.")
    sys.path.insert(0, str(Path(__file__).resolve().parents[3]))
    # A folder for each extra, empty until that is installed.
    sys.path += sys.argv[1:]
    from forage.core.remedies import word_for_pi
    from forage.faces.tuning import tune_process

    word_for_pi()
    try:
        tune_process()
        from forage.faces.pi_worker.methods import serve
    except ModuleNotFoundError as error:
        sys.exit(
            f"{sys.executable} lacks `{error.name}`. If FORAGE_PYTHON names it, install forage's "
            "requirements.txt there; otherwise delete forage/envs in pi's agent folder."
        )
    serve(incoming, outgoing)
    # A normal exit would wait for the thread that reads `incoming`, and for any parse still running.
    os._exit(0)


if __name__ == "__main__":
    main()
