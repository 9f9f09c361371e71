"""All that commands print goes through here, so that users' text reaches a terminal as text."""

import click

# JSON has none of the first 32 raw, and reads the others' escapes as what they stand for.
_ESCAPES = {code: f"\\x{code:02x}" for code in range(32) if chr(code) not in "\n\t"}
_ESCAPES |= {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}


def echo(text: object = "", *, err: bool = False, nl: bool = True) -> None:
    click.echo(str(text).translate(_ESCAPES), err=err, nl=nl)  # noqa: TID251
