"""The Python process that coco.c starts. Its standard input is the connection, in both ways."""

import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from coco_clustering.bindings.protocol import GREETING_SIZE
from coco_clustering.bindings.sources import edition

_USUAL_DESCRIPTORS = 1024


def main() -> None:
    if sys.platform != "win32":
        _close_inherited_files()
    # Greet before the slow imports: the program gives up on a Python that stays silent.
    os.write(0, edition().encode().ljust(GREETING_SIZE, b"\0"))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # nothing here needs its threads

    from coco_clustering.bindings.server import serve

    with _signals_put_off(), open(0, "rb", closefd=False) as requests:
        serve(requests, replies=0)
    os._exit(0)  # every log is written, and the program is waiting for this process to end


def _close_inherited_files() -> None:
    """Holding one of the program's own pipes open could keep its reader waiting for ever.

    The limit on open files may be infinite, so it cannot say where to stop. /dev/fd lists the
    open ones on Linux and macOS. Where it does not, only the usual numbers are closed.
    """
    highest = _USUAL_DESCRIPTORS
    with suppress(OSError):
        highest = max([highest, *map(int, os.listdir("/dev/fd"))])
    os.closerange(3, highest + 1)


@contextmanager
def _signals_put_off() -> Iterator[None]:
    """Let SIGTERM and SIGINT end this process only after the block has written every log.

    A scheduler sends SIGTERM to the program and to this process at once, so it may come in the
    middle of a write. Here it only stops further requests, as if the program had hung up.
    Afterwards this process dies of the signal, which tells the program what has happened.
    """
    received = []

    def stop_requests(number: int, frame: object) -> None:
        received.append(number)
        with suppress(OSError), socket.socket(fileno=os.dup(0)) as connection:
            connection.shutdown(socket.SHUT_RD)

    if sys.platform != "win32":
        signal.signal(signal.SIGTERM, stop_requests)
        signal.signal(signal.SIGINT, stop_requests)
    yield
    if received:
        signal.signal(received[0], signal.SIG_DFL)
        signal.raise_signal(received[0])


if __name__ == "__main__":
    main()
