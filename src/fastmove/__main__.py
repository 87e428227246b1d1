"""`python -m fastmove` is the `fastmove` command."""

import sys

from fastmove.cli import main

if __name__ == "__main__":
    sys.exit(main())
