"""What a sender may ask for. Web processes import this, so it loads no engine."""

from pathlib import PurePath

from msgspec import Struct

from ocr import DocumentError

OUTPUTS = ("pdf", "pdfa", "text", "tables", "forms", "blocks", "markdown")
DEFAULT_OUTPUTS = ("pdf", "text", "tables", "forms")
PLAIN_BLOCKS = "plain_blocks"  # blocks.json without layout, for the Textract door
SEARCHABLE_PDF = "searchable.pdf"
ENTITIES = "entities.json"

MEDIA_TYPES = {
    ".conllu": "text/plain; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".json": "application/json",
    ".md": "text/markdown; charset=utf-8",
    ".pdf": "application/pdf",
    ".txt": "text/plain; charset=utf-8",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".xml": "text/plain; charset=utf-8",  # a browser would run scripts in XML
}


class Options(Struct, frozen=True):
    outputs: tuple[str, ...] = DEFAULT_OUTPUTS
    language: str = ""  # such as "eng+fra"; empty to detect it
    password: str = ""
    modules: tuple[str, ...] = ()  # those that annotate the text

    def __repr__(self) -> str:
        return f"Options({self.outputs!r}, language={self.language!r}, modules={self.modules!r})"

    def wants(self, *outputs: str) -> bool:
        """Whether any of these outputs was asked for."""
        return any(output in self.outputs for output in outputs)


def parse_outputs(text: str) -> tuple[str, ...]:
    """The outputs named in a comma-separated list, in a fixed order; the default for none."""
    names = set(text.lower().replace(",", " ").split())
    if unknown := ", ".join(sorted(names.difference(OUTPUTS))):
        raise DocumentError(
            "unknown_output", f"Unknown output: {unknown}. Choose from {', '.join(OUTPUTS)}."
        )
    return tuple(name for name in OUTPUTS if name in names) or DEFAULT_OUTPUTS


def parse_modules(text: str) -> tuple[str, ...]:
    """The modules named in a comma-separated list."""
    if not (names := tuple(dict.fromkeys(text.replace(",", " ").split()))):
        return ()
    from analysis import nlp

    known = nlp.known_names()
    if unknown := ", ".join(name for name in names if name not in known):
        raise DocumentError(
            "unknown_module", f"Unknown module: {unknown}. Choose from {', '.join(known)}."
        )
    return names


def media_type(result_name: str) -> str:
    return MEDIA_TYPES.get(PurePath(result_name).suffix, "application/octet-stream")
