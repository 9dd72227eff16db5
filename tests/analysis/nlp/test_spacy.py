import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis import AnalysedPage, nlp
from analysis.nlp import spacy
from analysis.nlp.annotation import Annotation, Token, decode, to_csv
from analysis.writers.annotations import write_annotations
from ocr.document import open_document
from tests import needs
from tests.commands import written
from tests.printing import typeset

TEXT = "😀 Angela Merkel didn't visit New York.\r\n\r\nThe dogs were barking."
WORDS = [
    "Dogs",
    "barked",
    "in",
    "New York",
    ".",
    "😀",
    "(",
    " ",
    " ",
    "  ",
    "\n",
    "\t",
    "\n\n",
    "\0",
]


@pytest.fixture(scope="module")
def english():
    return needs.spacy_model()


def converted(module, text, format):
    return module.convert("7", module.process(text), format)


def test_csv_has_the_columns_of_a_corenlp_parse(english):
    rows = converted(english, TEXT, "csv").split("\r\n")
    assert rows[0] == "doc_id,sentence,token_id,offset,token,lemma,POS,pos1,NER,relation,parent"
    assert rows[-6:] == [
        "7,2,1,42,The,the,DT,D,O,det,2",
        "7,2,2,46,dogs,dog,NNS,N,O,nsubj,4",
        "7,2,3,51,were,be,VBD,V,O,aux,4",
        "7,2,4,56,barking,bark,VBG,V,O,,",
        "7,2,5,63,.,.,.,O,O,punct,4",
        "",
    ]


def test_json_names_the_model_and_places_the_entities(english):
    result = json.loads(converted(english, TEXT, "json"))
    assert (result["id"], result["language"]) == ("7", "en")
    assert f"{result['model']}-{result['version']}" == nlp.spacy_models.installed()["spacy"].name
    assert {"text": "New York", "label": "GPE", "start": 29, "end": 37} in result["entities"]
    dogs = result["sentences"][1]["tokens"][1]
    assert (dogs["id"], dogs["lemma"], dogs["upos"], dogs["parent"]) == (2, "dog", "NOUN", 4)


def test_conllu_gives_back_each_sentences_text(english):
    first, second, end = converted(english, TEXT, "conllu").split("\n\n")
    assert "# text = 😀 Angela Merkel didn't visit New York.\n" in first
    assert "NER=I-GPE|SpaceAfter=No|TokenRange=33:37" in first
    assert second.splitlines()[5].split("\t")[:8] == [
        *("4", "barking", "bark", "VERB", "VBG", "Aspect=Prog|Tense=Pres|VerbForm=Part"),
        *("0", "root"),
    ]
    assert end == ""


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(WORDS), max_size=25).map("".join))
def test_every_sentence_is_one_tree_of_words_at_their_offsets(english, text):
    sentences = decode(english.process(text)).sentences
    assert "".join(token.text for tokens in sentences for token in tokens) == "".join(text.split())
    for tokens in sentences:
        assert all(text[token.offset : token.end] == token.text for token in tokens)
        assert [token.relation for token in tokens if not token.parent] == ["root"]
        for token in tokens:
            for _ in tokens:
                token = tokens[token.parent - 1] if token.parent else token
            assert token.parent == 0


def test_words_that_hang_from_a_space_still_form_one_tree():
    assert spacy._parents(words=[0, 2, 3], steps=[1, 0, -1, -1]) == [0, 1, 2]


def test_a_text_past_spacys_own_limit_has_offsets_into_the_whole(english):
    text = ("The dogs barked in Paris." + " " * 30_000) * 40
    annotation = decode(english.process(text))
    assert len(annotation.sentences) == 40
    assert [entity.start for entity in annotation.entities] == list(range(19, len(text), 30_025))


def test_a_batch_gives_what_its_texts_give_alone(english):
    texts = [TEXT, "", "Paris is large.", " \n"]
    assert english.process_batch(texts) == [english.process(text) for text in texts]


def test_another_language_gets_its_letters_from_the_universal_tags():
    token = Token(0, "woont", "wonen", "VERB", "WW|pv", "", "", "root", 0)
    table = to_csv("7", Annotation("nl_core_news_md", "3.8.0", "nl", [[token]]))
    assert table.splitlines()[1] == "7,1,1,0,woont,wonen,WW|pv,V,O,,"


def test_a_documents_entities_have_their_pages_and_its_csv_no_formulas(english, tmp_path):
    pages = (
        ["After a long and tiring journey the minister arrived in Amster-", "dam by the train."],
        ["Type =SUM in the cell."],
        ["She left Amsterdam and went to Paris."],
    )
    with open_document(written(tmp_path / "a.pdf", typeset(*pages))) as document:
        read = [AnalysedPage(document.read_page(number, ())) for number in (1, 2, 3)]
    names, warnings = write_annotations(read, ["spacy"], tmp_path)
    assert (len(names), warnings) == (5, [])
    first = json.loads((tmp_path / "entities.json").read_text())["entities"][0]
    assert (first["text"], first["count"], first["pages"]) == ("Amsterdam", 2, [1, 3])
    prose = (tmp_path / "prose.txt").read_text()
    assert {prose[each["start"] : each["end"]] for each in first["mentions"]} == {"Amsterdam"}
    rows = csv.reader(io.StringIO((tmp_path / "annotations-spacy.csv").read_text()))
    assert not [cell for row in rows for cell in row if cell.startswith("=")]


def test_what_pages_annotated_ahead_is_not_annotated_again(english, monkeypatch):
    cut = "The old mill stood beside the river for many long years and " * 4
    pages = [f"Report\n\nAngela Merkel visited Paris.\n\n{cut}", f"{cut}it fell.\n\nReport"]
    text = "".join(pages)
    expected, ahead = english.process(text), [english.annotate_ahead(page) for page in pages]
    annotated, batches = [], spacy._batches
    monkeypatch.setattr(
        spacy, "_batches", lambda texts: (annotated.extend(b) or b for b in batches(texts))
    )

    assert english.process_rest(text, ahead) == expected
    assert annotated == [f"{cut}{cut}it fell."]

    monkeypatch.setitem(english._load().meta, "version", "another")
    english.process_rest(text, ahead)
    assert "Angela Merkel visited Paris." in annotated
