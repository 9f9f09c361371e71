"""A module for each command, named after it, with a click command called `command`.

They import the rest of the package inside their functions, so that `--help` stays quick.
"""
