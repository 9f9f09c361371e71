"""`python -m entworld` is the `entworld` command."""

import runpy

if __name__ == "__main__":
    runpy.run_module("entworld.tools.cli", run_name="__main__")
