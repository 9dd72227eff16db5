"""What a child runs for texts. Modules are loaded there alone, and only when they are needed."""

import time

from msgspec import Struct

from analysis import nlp


class Annotated(Struct):
    outcomes: list[tuple[str, bool]]  # each result or error, and whether it is an error
    seconds: float
    problem: str  # why the back end is missing, if the outcomes end early


class Check(Struct, tag=True):
    module: str

    def run(self) -> str:
        """Why the module cannot work here; empty if it can."""
        try:
            return _storable(nlp.why_unavailable(nlp.load(self.module)))
        except nlp.UnknownModule as error:
            return str(error)


class Annotate(Struct, tag=True):
    module: str
    texts: list[str]

    def run(self) -> Annotated:
        start, outcomes, problem = time.monotonic(), [], ""
        try:
            for outcome in nlp.process_all(nlp.load(self.module), self.texts):
                if isinstance(outcome, Exception):
                    outcomes.append((_storable(str(outcome) or type(outcome).__name__), True))
                else:
                    outcomes.append((outcome, False))
        except nlp.Unavailable as error:
            problem = _storable(str(error) or "The back end is missing.")
        return Annotated(outcomes, time.monotonic() - start, problem)


def _storable(message: str) -> str:
    return message.encode(errors="replace").decode()
