"""The operator's limits on work, for the commands that run without the service's settings."""

import os
from argparse import ArgumentTypeError

DEFAULT_TIMEOUT, DEFAULT_ATTEMPTS = 600, 3


class BadNumber(ArgumentTypeError, ValueError):
    pass


def task_timeout() -> int:
    return setting("DOCFLOW_TASK_TIMEOUT", DEFAULT_TIMEOUT)


def attempts() -> int:
    return setting("DOCFLOW_ATTEMPTS", DEFAULT_ATTEMPTS)


def setting(name: str, default: int, least: int = 1) -> int:
    try:
        return count(os.environ.get(name, "").strip() or str(default), least)
    except BadNumber as error:
        raise BadNumber(f"{name}: {error}.") from error


def count(text: str, least: int = 1) -> int:
    if not text.isdecimal() or int(text) < least:
        raise BadNumber(f"{text!r} is not a whole number from {least}")
    return int(text)
