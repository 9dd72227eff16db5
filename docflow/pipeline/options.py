"""What a sender may ask for. Web processes import this, so it loads no engine."""

from pathlib import PurePath

from msgspec import Struct

from ocr import DocumentError

OUTPUTS = ("pdf", "pdfa", "text", "tables", "forms", "blocks", "markdown")
DEFAULT_OUTPUTS = ("pdf", "text", "tables", "forms")
SEARCHABLE_PDF = "searchable.pdf"

MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".json": "application/json",
    ".md": "text/markdown; charset=utf-8",
    ".pdf": "application/pdf",
    ".txt": "text/plain; charset=utf-8",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class Options(Struct, frozen=True):
    outputs: tuple[str, ...] = DEFAULT_OUTPUTS
    language: str = ""  # such as "eng+fra"; empty to detect it
    password: str = ""

    def __repr__(self) -> str:
        return f"Options(outputs={self.outputs!r}, language={self.language!r})"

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


def media_type(result_name: str) -> str:
    return MEDIA_TYPES.get(PurePath(result_name).suffix, "application/octet-stream")
