"""Refuses and records any use of the network beyond loopback, in every process of the tests."""

import os
import sys


def _guard(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "", "localhost", "127.0.0.1", "::1"):
        with open(os.environ["NETWORK_ATTEMPTS"], "a") as log:
            log.write(f"{event} {host}\n")
        raise OSError(f"the tests may not reach {host}")


sys.addaudithook(_guard)
