"""Modules that annotate with a spaCy model in the worker's own process."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from msgspec import Raw, Struct, json, msgpack

from analysis.nlp import spacy_models
from analysis.nlp import thresholds as th
from analysis.nlp.annotation import CONVERTERS, Annotation, Entity, Token, decode
from analysis.nlp.excerpts import Excerpt, paragraphs
from analysis.nlp.module import Module, Unavailable

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


TEXT_ATTRIBUTES = ("ORTH", "LEMMA", "POS", "TAG", "MORPH", "ENT_TYPE", "DEP")
NUMBER_ATTRIBUTES = ("IDX", "HEAD", "IS_SPACE", "ENT_IOB")
BEGINS_ENTITY = 3  # in ENT_IOB
PARAGRAPH_ENDS = ".!?:\"'”’»)]。！？"

Model = tuple[str, str, str]  # its name, version and language


class PageAnnotations(Struct):
    model: Model
    sentences: dict[str, Raw]  # by paragraph, with offsets from its start


class Spacy(Module):
    formats = tuple(CONVERTERS)

    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = spacy_models.installed().get(name)
        self._language: Language | None = None

    def check_status(self) -> None:
        if find_spec("spacy") is None:
            raise Unavailable("spaCy is not installed. Get it with `pip install spacy`.")
        self._folder = self._folder or spacy_models.installed().get(self.name)
        if self._folder is None:
            raise Unavailable(
                f"The model is not installed. Get it with `docflow models install {self.name}`."
            )

    def process(self, text: str) -> str:
        return self.process_batch([text])[0]

    def process_batch(self, texts: Sequence[str]) -> list[str]:
        return self._annotate(texts, {})

    def annotate_ahead(self, part: str) -> bytes:
        """Annotate the whole paragraphs in a part of a text, for `process_rest`."""
        found = paragraphs(part, th.MAX_EXCERPT)
        texts = list(dict.fromkeys(excerpt.text for excerpt in found if not _is_cut(excerpt.text)))
        sentences = [Raw(msgpack.encode(list(_sentences(doc, 0)))) for doc in self._pipe(texts)]
        ahead = PageAnnotations(self._model(), dict(zip(texts, sentences, strict=True)))
        return zlib.compress(msgpack.encode(ahead), level=1)

    def process_rest(self, text: str, parts: Iterable[bytes]) -> str:
        """Return what `process` would, reusing the paragraphs from `annotate_ahead`."""
        known: dict[str, Raw] = {}
        for part in parts:
            ahead = msgpack.decode(zlib.decompress(part), type=PageAnnotations)
            if ahead.model == self._model():  # another machine may have another version
                known |= ahead.sentences
        return self._annotate([text], known)[0]

    def convert(self, id: str, result: str, format: str) -> str:
        if format in CONVERTERS:
            return CONVERTERS[format](id, decode(result))
        return super().convert(id, result, format)

    def entities(self, result: str) -> list[Entity]:
        return decode(result).entities

    def _annotate(self, texts: Sequence[str], known: Mapping[str, Raw]) -> list[str]:
        model = self._model()
        annotations = [Annotation(*model) for _ in texts]
        parts = [
            (annotation, excerpt)
            for annotation, text in zip(annotations, texts, strict=True)
            for excerpt in paragraphs(text, th.MAX_EXCERPT)
        ]
        docs = self._pipe(excerpt.text for _, excerpt in parts if excerpt.text not in known)
        for annotation, excerpt in parts:
            if excerpt.text in known:
                sentences = _placed(known[excerpt.text], excerpt.offset)
            else:
                sentences = list(_sentences(next(docs), excerpt.offset))
            annotation.sentences += sentences
            annotation.entities += _entities(sentences, excerpt)
        return [json.encode(annotation).decode() for annotation in annotations]

    def _pipe(self, texts: Iterable[str]) -> Iterator["Doc"]:
        language = self._load()
        for batch in _batches(texts):
            yield from language.pipe(batch, batch_size=len(batch))

    def _model(self) -> Model:
        meta = self._load().meta
        return f"{meta['lang']}_{meta['name']}", meta["version"], meta["lang"]

    def _load(self) -> "Language":
        if self._language is None or len(self._language.vocab.strings) > th.MAX_VOCABULARY:
            self.check_status()
            assert self._folder is not None
            try:
                import spacy

                self._language = spacy.load(self._folder)
            except (ImportError, OSError, ValueError) as error:
                raise Unavailable(f"spaCy cannot load {self._folder.name}: {error}") from error
        return self._language


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, length = [], 0
    for text in texts:
        batch.append(text)
        length += len(text)
        if length >= th.BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def _is_cut(paragraph: str) -> bool:
    """Whether it seems to go on from the page before, or onto the next."""
    return len(paragraph) > th.MAX_HEADING and (
        paragraph[0].islower() or paragraph[-1] not in PARAGRAPH_ENDS
    )


def _placed(encoded: Raw, offset: int) -> list[list[Token]]:
    sentences = msgpack.decode(encoded, type=list[list[Token]])
    for tokens in sentences:
        for token in tokens:
            token.offset += offset
    return sentences


def _sentences(doc: "Doc", offset: int) -> Iterator[list[Token]]:
    """Yield the tokens of each sentence. Arrays are several times faster than spaCy's tokens."""
    strings = doc.vocab.strings
    texts = doc.to_array(list(TEXT_ATTRIBUTES)).tolist()
    starts, steps, spaces, positions = (
        doc.to_array(list(NUMBER_ATTRIBUTES)).view("int64").T.tolist()
    )
    has_sentences = doc.has_annotation("SENT_START")
    for span in doc.sents if has_sentences else [doc[:]]:
        words = [index for index in range(span.start, span.end) if not spaces[index]]
        tokens = []
        for index, parent in zip(words, _parents(words, steps), strict=True):
            text, lemma, upos, tag, features, label, relation = [strings[k] for k in texts[index]]
            if label:
                label = f"{'B' if positions[index] == BEGINS_ENTITY else 'I'}-{label}"
            if not parent:
                relation = "root"
            elif relation in ("ROOT", ""):
                relation = "dep"
            features = "" if features == "_" else features
            start = offset + starts[index]
            tokens.append(Token(start, text, lemma, upos, tag, features, label, relation, parent))
        if tokens:
            yield tokens


def _parents(words: list[int], steps: list[int]) -> list[int]:
    """Each word's parent, as a number in its sentence. `steps` leads from a token to its head.

    spaCy makes tokens of line breaks and runs of spaces, and may hang words from them. With those
    left out, the words must still form one tree.
    """
    numbers = {index: number for number, index in enumerate(words, 1)}
    parents, root = [], 0
    for index in words:
        head = index + steps[index]
        while head not in numbers and steps[head]:
            head += steps[head]
        if head != index and head in numbers:
            parents.append(numbers[head])
        else:
            parents.append(root)
            root = root or numbers[index]
    return parents


def _entities(sentences: list[list[Token]], excerpt: Excerpt) -> Iterator[Entity]:
    spans: list[list[Token]] = []
    before = ""
    for token in (token for tokens in sentences for token in tokens):
        if token.entity.startswith("I") and token.entity[2:] == before[2:]:
            spans[-1].append(token)
        elif token.entity:
            spans.append([token])
        before = token.entity
    for span in spans:
        start, end = span[0].offset, span[-1].end
        text = excerpt.text[start - excerpt.offset : end - excerpt.offset]
        yield Entity(text, span[0].entity[2:], start, end)
