"""Keep printed text from being taken for Markdown or HTML."""

import re

_INLINE_MARKUP = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=#*$)")
_BLOCK_MARKUP = re.compile(r"^(?=[#>=]|[-+](?![\w.,])|:-)|^\d+(?=[.)](?: |$))")


def escape(text: str) -> str:
    """For text inside a line: a heading or a table's cell."""
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def escape_line(text: str) -> str:
    """For text that starts a line, where it could also pass for a heading, a list or a quote."""
    return _BLOCK_MARKUP.sub(r"\g<0>\\", escape(text), count=1)
