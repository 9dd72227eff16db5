"""Text to annotations, by modules with NLPipe's interface. Importing this loads no back end."""

from analysis.nlp.ids import IllegalId, check_id, is_legal_id, text_id
from analysis.nlp.module import Module, Unavailable, process_all, why_unavailable
from analysis.nlp.registry import BrokenModule, UnknownModule, import_module, known_names, load

__all__ = [
    "BrokenModule",
    "IllegalId",
    "Module",
    "Unavailable",
    "UnknownModule",
    "check_id",
    "import_module",
    "is_legal_id",
    "known_names",
    "load",
    "process_all",
    "text_id",
    "why_unavailable",
]
