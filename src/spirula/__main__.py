"""`python -m spirula` is the `spirula` command."""

import sys

from spirula.cli import main

if __name__ == "__main__":
    sys.exit(main())
