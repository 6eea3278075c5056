"""The command `langyard`."""

import signal
import sys

from . import _core


def main() -> int:
    # Python would only note the signal, and wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(["langyard", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
