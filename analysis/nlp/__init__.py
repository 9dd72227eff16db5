"""Text to annotations, by modules with NLPipe's interface. Importing this loads no back end."""

from analysis.nlp.ids import IllegalId, check_id, is_legal_id, text_id
from analysis.nlp.module import Module, Unavailable, process_all, why_unavailable
from analysis.nlp.registry import (
    BrokenModule,
    UnknownModule,
    is_name,
    known_names,
    load,
    load_or_import,
)

__all__ = [
    "BrokenModule",
    "IllegalId",
    "Module",
    "Unavailable",
    "UnknownModule",
    "check_id",
    "is_legal_id",
    "is_name",
    "known_names",
    "load",
    "load_or_import",
    "process_all",
    "text_id",
    "why_unavailable",
]
