"""Against a stand-in that writes XML in CoreNLP's shape. No real server is involved."""

import csv
import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest

from analysis import nlp

TAGS = {"Dogs": "NNS", "bark": "VBP", ".": "."}
LINK = '<dep type="{}"><governor idx="{}">g</governor><dependent idx="{}">d</dependent></dep>'
DEPENDENCIES = f"""
<dependencies type="basic-dependencies">{LINK.format("basic", 2, 3)}</dependencies>
<dependencies type="collapsed-ccprocessed-dependencies">
{LINK.format("root", 0, 2)}{LINK.format("dep", 3, 1)}{LINK.format("nsubj", 2, 1)}
</dependencies>"""
CHAINS = "<coreference><coreference><mention><sentence>1</sentence></mention></coreference></coreference>"  # noqa: E501


def in_java_units(text):
    return len(text.encode("utf-16-le")) // 2


def annotate(text):
    sentences = ""
    for number, sentence in enumerate(re.finditer(r"[^.]+\.?", text), 1):
        tokens = ""
        for index, word in enumerate(re.compile(r"[^\s.]+|\.").finditer(text, *sentence.span()), 1):
            tokens += f"""<token id="{index}">
                <word>{escape(word[0])}</word><lemma>{escape(word[0].lower())}</lemma>
                <CharacterOffsetBegin>{in_java_units(text[: word.start()])}</CharacterOffsetBegin>
                <CharacterOffsetEnd>{in_java_units(text[: word.end()])}</CharacterOffsetEnd>
                <POS>{TAGS.get(word[0], "NFP")}</POS><NER>O</NER></token>"""
        sentences += f'<sentence id="{number}"><tokens>{tokens}</tokens>{DEPENDENCIES}</sentence>'
    document = f"<document><sentences>{sentences}</sentences>{CHAINS}</document>"
    return f'<?xml version="1.0" encoding="UTF-8"?>\r\n<root>{document}</root>'


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, "<title>CoreNLP</title>")

    def do_POST(self):
        self.server.properties = json.loads(parse_qs(urlsplit(self.path).query)["properties"][0])
        text = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        self.answer(
            *{"slow": (500, "timed out"), "proxy": (200, "<html/>")}.get(
                text, (200, annotate(text))
            )
        )

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("CORENLP_HOST", f"http://127.0.0.1:{server.server_port}/")
        yield server
        server.shutdown()


def table(name, text):
    module = nlp.load(name)
    return module.convert("7", module.process(text), "csv")


def test_lemmas_come_in_nlpipes_columns(server):
    assert nlp.why_unavailable(nlp.load("corenlp_lemmatize")) == ""
    assert table("corenlp_lemmatize", "Dogs bark. É,<").split("\r\n") == [
        "id,sentence,offset,word,lemma,POS,POS1,ner",
        "7,1,0,Dogs,dogs,NNS,N,O",
        "7,1,5,bark,bark,VBP,V,O",
        "7,1,9,.,.,.,O,O",
        '7,2,11,"É,<","é,<",NFP,O,O',
        "",
    ]
    assert server.properties == {
        "annotators": "tokenize,ssplit,pos,lemma,ner",
        "outputFormat": "xml",
    }


def test_the_one_letter_tags_header_is_a_setting(monkeypatch):
    monkeypatch.setenv("DOCFLOW_POS1_HEADER", "pos1")
    assert table("corenlp_lemmatize", "") == "id,sentence,offset,word,lemma,POS,pos1,ner\r\n"


def test_a_parse_gives_each_token_its_last_link_and_the_root_none(server):
    assert table("corenlp_parse", "Dogs bark.").splitlines() == [
        "doc_id,sentence,token_id,offset,token,lemma,POS,pos1,NER,relation,parent",
        "7,1,1,0,Dogs,dogs,NNS,N,O,nsubj,2",
        "7,1,2,5,bark,bark,VBP,V,O,,",
        "7,1,3,9,.,.,.,O,O,,",
    ]
    assert server.properties["annotators"].endswith("ner,parse,dcoref")


def test_the_raw_result_is_the_servers_own():
    assert nlp.load("corenlp_parse").process("Dogs bark.") == annotate("Dogs bark.")


def test_a_long_text_is_numbered_as_if_it_had_been_sent_whole(monkeypatch):
    monkeypatch.setattr("analysis.nlp.thresholds.MAX_REQUEST", 20)
    text, module = "  " + "😀 Dogs bark. " * 3 + "End.", nlp.load("corenlp_parse")
    result = module.process(text)
    rows = list(csv.reader(io.StringIO(module.convert("7", result, "csv"))))
    assert rows == list(csv.reader(io.StringIO(module.convert("7", annotate(text), "csv"))))
    mentions = ElementTree.fromstring(result).iterfind(".//mention/sentence")
    assert [mention.text for mention in mentions] == ["1", "2", "3"]


def test_a_refused_text_is_an_error_and_a_lost_server_is_not(server):
    module = nlp.load("corenlp_lemmatize")
    refused, mistaken = nlp.process_all(module, ["slow", "proxy"])
    assert str(refused) == "CoreNLP answered 500: timed out"
    assert "not CoreNLP's XML" in str(mistaken)
    server.shutdown()
    server.server_close()
    with pytest.raises(nlp.Unavailable, match="CORENLP_HOST"):
        list(nlp.process_all(module, ["Dogs bark."]))
