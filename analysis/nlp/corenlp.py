"""Modules that send the text to a Stanford CoreNLP server, and keep its XML."""

import json
import os
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import requests

from analysis.nlp import thresholds as th
from analysis.nlp.columns import OTHER, PARSE_COLUMNS, PENN_LETTERS, as_csv
from analysis.nlp.excerpts import Excerpt, excerpts
from analysis.nlp.module import Module, Unavailable

DEFAULT_HOST = "http://localhost:9000"
CONNECT_TIMEOUT, REPLY_TIMEOUT = 3, 600
SENTENCES = "document/sentences/sentence"
COREFERENCE = "document/coreference"
LINKS = "dependencies[@type='collapsed-ccprocessed-dependencies']/dep"


class CoreNLP(Module):
    annotators: str
    formats = ("xml", "csv")

    @property
    def host(self) -> str:
        host = os.environ.get("CORENLP_HOST", "").strip().rstrip("/") or DEFAULT_HOST
        return host if "://" in host else f"http://{host}"

    def check_status(self) -> None:
        try:
            page = requests.get(self.host, timeout=CONNECT_TIMEOUT).text
        except requests.RequestException as error:
            raise self._unreachable() from error
        if "corenlp" not in page.lower():
            raise Unavailable("The server at CORENLP_HOST does not answer as CoreNLP does.")

    def process(self, text: str) -> str:
        parts = list(excerpts(text, th.MAX_REQUEST)) or [Excerpt(0, "")]
        replies = [self._annotate(part.text) for part in parts]
        roots = [_parse(reply) for reply in replies]
        if len(parts) == 1 and parts[0].offset == 0:
            return replies[0]
        return ElementTree.tostring(_joined(text, parts, roots), encoding="unicode")

    def convert(self, id: str, result: str, format: str) -> str:
        if format == "csv":
            return self._table(id, _parse(result))
        return result if format == "xml" else super().convert(id, result, format)

    def _table(self, id: str, root: Element) -> str:
        raise NotImplementedError

    def _annotate(self, text: str) -> str:
        properties = {"annotators": self.annotators, "outputFormat": "xml"}
        try:
            reply = requests.post(
                f"{self.host}/",
                params={"properties": json.dumps(properties)},
                data=text.encode(),
                headers={"Content-Type": "text/plain; charset=utf-8"},
                timeout=(CONNECT_TIMEOUT, REPLY_TIMEOUT),
            )
        except requests.ConnectionError:
            self.check_status()  # a server that is still there has dropped this text alone
            raise
        reply.encoding = "utf-8"
        if reply.status_code != 200:
            raise RuntimeError(f"CoreNLP answered {reply.status_code}: {reply.text[:1000]}")
        return reply.text

    def _unreachable(self) -> Unavailable:
        address = self.host.rpartition("@")[2]  # without any password
        return Unavailable(f"No CoreNLP server answers at {address} (CORENLP_HOST).")


class Lemmatizer(CoreNLP):
    name = "corenlp_lemmatize"
    annotators = "tokenize,ssplit,pos,lemma,ner"

    def _table(self, id: str, root: Element) -> str:
        letter = os.environ.get("DOCFLOW_POS1_HEADER", "").strip() or "POS1"
        rows = (
            [id, sentence.get("id"), *_token_cells(token)]
            for sentence in root.iterfind(SENTENCES)
            for token in sentence.iterfind("tokens/token")
        )
        return as_csv(["id", "sentence", "offset", "word", "lemma", "POS", letter, "ner"], rows)


class Parser(CoreNLP):
    name = "corenlp_parse"
    annotators = f"{Lemmatizer.annotators},parse,dcoref"

    def _table(self, id: str, root: Element) -> str:
        rows = ([id, *row] for sentence in root.iterfind(SENTENCES) for row in _parsed(sentence))
        return as_csv(PARSE_COLUMNS, rows)


def _parse(xml: str) -> Element:
    try:
        root = ElementTree.fromstring(xml)
    except ElementTree.ParseError as error:
        raise ValueError(f"This is not CoreNLP's XML: {error}") from error
    if root.find("document") is None:
        raise ValueError("This is not CoreNLP's XML: it has no document")
    return root


def _token_cells(token: Element) -> list[str]:
    cells = [token.findtext(name, "") for name in ("CharacterOffsetBegin", "word", "lemma", "POS")]
    return [*cells, PENN_LETTERS.get(cells[-1], OTHER), token.findtext("NER", OTHER)]


def _parsed(sentence: Element) -> Iterator[list[Any]]:
    links = {
        dependent.get("idx"): (link.get("type"), governor.get("idx"))
        for link in sentence.iterfind(LINKS)
        for governor, dependent in zip(link.iter("governor"), link.iter("dependent"), strict=True)
        if link.get("type") != "root"
    }
    for token in sentence.iterfind("tokens/token"):
        number = token.get("id")
        yield [sentence.get("id"), number, *_token_cells(token), *links.get(number, ("", ""))]


def _joined(text: str, parts: list[Excerpt], roots: list[Element]) -> Element:
    """One document, with sentences and offsets counted through the whole text."""
    whole = Element("root")
    document = ElementTree.SubElement(whole, "document")
    sentences = ElementTree.SubElement(document, "sentences")
    chains = ElementTree.SubElement(document, "coreference")
    position = offset = 0
    for part, root in zip(parts, roots, strict=True):
        offset += len(text[position : part.offset].encode("utf-16-le")) // 2  # as Java counts
        position = part.offset
        _add(root, ".//CharacterOffsetBegin", offset)
        _add(root, ".//CharacterOffsetEnd", offset)
        _add(root, f"{COREFERENCE}//mention/sentence", len(sentences))
        for sentence in root.findall(SENTENCES):
            sentences.append(sentence)
            sentence.set("id", str(len(sentences)))
        chains.extend(root.findall(f"{COREFERENCE}/coreference"))
    return whole


def _add(root: Element, path: str, amount: int) -> None:
    for number in root.iterfind(path):
        number.text = str(int(number.text or 0) + amount)
