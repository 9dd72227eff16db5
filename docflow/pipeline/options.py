"""The options of a job. Web processes import this, so it loads no engine.

A field of `Options` is all the declaration that an option needs. The command line, the REST API,
the stored job and the idempotency check take it from there.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple, Self

from msgspec import Struct, convert, to_builtins
from msgspec.structs import force_setattr, replace

from docflow.pipeline.outputs import DEFAULT_OUTPUTS, OFFERED, needs_of
from ocr import DocumentError, languages

LISTING_SIGNATURES = ("forms", "blocks")


def parse_outputs(text: str) -> tuple[str, ...] | None:
    """The outputs named in a comma-separated list, in a fixed order."""
    names = set(text.lower().replace(",", " ").split())
    if unknown := ", ".join(sorted(names.difference(OFFERED))):
        raise DocumentError(
            "unknown_output", f"Unknown output: {unknown}. Choose from {', '.join(OFFERED)}."
        )
    if "signatures" in names and names.isdisjoint(LISTING_SIGNATURES):
        names.update(LISTING_SIGNATURES)
    return tuple(name for name in OFFERED if name in names) or None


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


def _parse_language(text: str) -> str:
    languages.parse(text)
    return text


def parse_split(text: str) -> str:
    if text := text.strip():
        from analysis.documents import Split

        Split.parse(text)
    return text


class Option(NamedTuple):
    help: str
    parse: Callable[[str], Any]  # raises DocumentError, or returns None to keep the value
    is_list: bool = False
    is_secret: bool = False  # it is stored apart, and never shown or inherited


class Options(Struct, frozen=True):
    outputs: Annotated[
        tuple[str, ...],
        Option(
            f"Any of {','.join(OFFERED)}. Default: {','.join(DEFAULT_OUTPUTS)}.",
            parse_outputs,
            is_list=True,
        ),
    ] = DEFAULT_OUTPUTS
    language: Annotated[str, Option("Such as eng+fra. Default: detected.", _parse_language)] = ""
    password: Annotated[
        str,
        Option(
            "For a file or an attachment that needs one to open. It is erased when the job ends.",
            lambda text: text.encode(errors="replace").decode(),
            is_secret=True,
        ),
    ] = ""
    modules: Annotated[
        tuple[str, ...],
        Option("Modules that annotate the text, such as spacy.", parse_modules, is_list=True),
    ] = ()
    split: Annotated[
        str,
        Option(
            "Where else a new document begins, besides attachments and patch-T sheets: "
            "blank, barcode:<prefix> or pages:<n>.",
            parse_split,
        ),
    ] = ""

    def __post_init__(self) -> None:
        """`split` alone asks for the output `documents`, or it would have no effect."""
        if self.split and "barcodes" not in needs_of(self.outputs):
            force_setattr(self, "outputs", (*self.outputs, "documents"))

    def __repr__(self) -> str:
        return f"Options({self.stored()})"

    def wants(self, *outputs: str) -> bool:
        """Whether any of these outputs was asked for."""
        return any(output in self.outputs for output in outputs)

    def updated(self, texts: Mapping[str, Any]) -> Self:
        """A copy with the options that `texts` has, as a sender wrote them."""
        values = {name: one.parse(texts[name]) for name, one in OPTIONS.items() if name in texts}
        return replace(self, **{name: new for name, new in values.items() if new is not None})

    def stored(self) -> dict[str, Any]:
        """All but the password, as JSON."""
        return {name: one for name, one in to_builtins(self).items() if not OPTIONS[name].is_secret}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        return convert(stored, cls)


OPTIONS: dict[str, Option] = {
    name: hint.__metadata__[0] for name, hint in Options.__annotations__.items()
}
