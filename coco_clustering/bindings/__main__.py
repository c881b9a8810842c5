"""The Python process that coco.c starts. Its standard input is the connection, in both ways."""

import os
import signal
import sys

from coco_clustering.bindings.protocol import GREETING_SIZE
from coco_clustering.bindings.sources import edition


def main() -> None:
    if sys.platform != "win32":
        # Holding one of the program's own pipes open could keep its reader waiting for ever.
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    # When a scheduler ends the job, the open trials are kept as interrupted.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Greet before the slow imports: the program gives up on a Python that stays silent.
    os.write(0, edition().encode().ljust(GREETING_SIZE, b"\0"))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # nothing here needs its threads

    from coco_clustering.bindings.server import serve

    with open(0, "rb", closefd=False) as requests:
        serve(requests, replies=0)
    os._exit(0)  # every log is written, and the program is waiting for this process to end


if __name__ == "__main__":
    main()
