"""What a module is, and how a worker runs one."""

import json
from collections.abc import Iterator, Sequence


class Unavailable(Exception):
    """The module's back end is missing. That is no fault of the text, which can wait."""


class Module:
    """NLPipe's interface. A module need not inherit from this class.

    It may also have `process_batch(texts)`, which returns what `process` would for each.
    """

    name: str

    def check_status(self) -> None:
        """Raise an exception that says what is missing, if texts cannot be processed here."""

    def process(self, text: str) -> str:
        """The raw result, which is what gets stored."""
        raise NotImplementedError(f"Module {self.name} has no process method")

    def convert(self, id: str, result: str, format: str) -> str:
        """A raw result in another format. This must work without the back end."""
        raise ValueError(f"Module {self.name} results cannot be converted to {format}")

    @classmethod
    def register(cls) -> None:
        """NLPipe's modules call this on import. Here, the operator names the ones to load."""


def why_unavailable(module: Module) -> str:
    """What keeps the module from working on this machine; empty if nothing does."""
    try:
        module.check_status()
    except NotImplementedError:  # NLPipe's workers never check, so its modules may leave this out
        return ""
    except Exception as error:
        return str(error) or type(error).__name__
    return ""


def process_all(module: Module, texts: Sequence[str]) -> Iterator[str | Exception]:
    """Each text's result or exception, in order. Raises `Unavailable` if the back end is lost."""
    if len(texts) > 1 and (results := _process_together(module, texts)):
        yield from results
    else:
        yield from (_process_one(module, text) for text in texts)


def _process_together(module: Module, texts: Sequence[str]) -> list[str] | None:
    """Process a batch. None means that the texts must go one by one, to find the faulty one."""
    if not hasattr(module, "process_batch"):
        return None
    try:
        results = [_checked(result) for result in module.process_batch(texts)]
    except Exception:
        return None
    return results if len(results) == len(texts) else None


def _process_one(module: Module, text: str) -> str | Exception:
    try:
        return _checked(module.process(text))
    except Unavailable:
        raise
    except OSError as error:  # NLPipe's modules raise this when their server is down
        if reason := why_unavailable(module):
            raise Unavailable(reason) from error
        return error
    except Exception as error:
        return error


def _checked(result: object) -> str:
    if not isinstance(result, str):
        raise TypeError(f"The module returned {type(result).__name__}, and a result must be a str")
    result.encode()  # half of a surrogate pair could not be stored
    return result


class Upper(Module):
    name = "test_upper"

    def process(self, text: str) -> str:
        return text.upper()

    def convert(self, id: str, result: str, format: str) -> str:
        if format == "json":
            return json.dumps({"id": id, "status": "OK", "result": result})
        return super().convert(id, result, format)
