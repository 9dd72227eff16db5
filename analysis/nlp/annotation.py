"""What the spaCy modules store for a text, and the formats that it converts to."""

from collections.abc import Iterator

from msgspec import Struct, json, structs

from analysis.nlp.columns import OTHER, PARSE_COLUMNS, PENN_LETTERS, UNIVERSAL_LETTERS, as_csv


class Token(Struct, array_like=True, gc=False):
    """Stored as a list, since names would triple the size of a result."""

    offset: int  # in characters from the start of the whole text
    text: str
    lemma: str
    upos: str  # Universal Dependencies' part of speech
    tag: str  # the language's own, finer one
    features: str
    entity: str  # such as "B-PERSON" for a name's first token and "I-PERSON" for the others
    relation: str
    parent: int  # its number in the sentence, from 1; 0 for the root

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


class Entity(Struct, gc=False):
    text: str
    label: str
    start: int
    end: int


class Annotation(Struct):
    model: str
    version: str
    language: str
    sentences: list[list[Token]] = []
    entities: list[Entity] = []


def decode(result: str) -> Annotation:
    return json.decode(result, type=Annotation)


def to_json(id: str, annotation: Annotation) -> str:
    sentences = [
        {
            "id": number,
            "tokens": [{"id": n, **structs.asdict(token)} for n, token in enumerate(tokens, 1)],
        }
        for number, tokens in enumerate(annotation.sentences, 1)
    ]
    return json.encode({"id": id, **structs.asdict(annotation), "sentences": sentences}).decode()


def to_csv(id: str, annotation: Annotation) -> str:
    def letter(token: Token) -> str:
        if annotation.language == "en":
            return PENN_LETTERS.get(token.tag, OTHER)
        return UNIVERSAL_LETTERS.get(token.upos, OTHER)

    rows = (
        (
            *(id, sentence, number, token.offset, token.text, token.lemma),
            *(token.tag or token.upos, letter(token), token.entity[2:] or OTHER),
            *((token.relation, token.parent) if token.parent else ("", "")),
        )
        for sentence, tokens in enumerate(annotation.sentences, 1)
        for number, token in enumerate(tokens, 1)
    )
    return as_csv(PARSE_COLUMNS, rows)


def to_conllu(id: str, annotation: Annotation) -> str:
    """See https://universaldependencies.org/format.html."""
    if not annotation.sentences:
        return ""  # the format has no place for comments without a sentence
    lines = [f"# newdoc id = {id}", f"# model = {annotation.model} {annotation.version}"]
    starts = {token.offset for tokens in annotation.sentences for token in tokens}
    for number, tokens in enumerate(annotation.sentences, 1):
        text = "".join(token.text + " " * (token.end not in starts) for token in tokens)
        lines.append(f"# sent_id = {'_'.join(id.split())}-{number}")
        lines += [f"# text = {text.rstrip()}", *_conllu_rows(tokens, starts), ""]
    return "\n".join(lines) + "\n"


def _conllu_rows(tokens: list[Token], starts: set[int]) -> Iterator[str]:
    for number, token in enumerate(tokens, 1):
        notes = [f"NER={token.entity}"] if token.entity else []
        notes += ["SpaceAfter=No"] if token.end in starts else []
        notes.append(f"TokenRange={token.offset}:{token.end}")
        cells = (
            *(str(number), token.text, token.lemma, token.upos, token.tag, token.features),
            *(str(token.parent), token.relation, "", "|".join(notes)),
        )
        yield "\t".join(cell or "_" for cell in cells)


CONVERTERS = {"json": to_json, "csv": to_csv, "conllu": to_conllu}
