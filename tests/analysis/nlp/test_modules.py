import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis import nlp
from analysis.nlp import spacy_models
from analysis.nlp.excerpts import excerpts, paragraphs
from tests.commands import written

WRITTEN_FOR_NLPIPE = b"""
from nlpipe.module import Module

class Mirror(Module):
    name = "mirror"

    def __init__(self, server=None):
        self.server = server

    def process(self, text):
        return text[::-1]

    def convert(self, id, result, format):
        assert format in ["csv"]
        return f"id,text\\r\\n{id},{result}\\r\\n"

Mirror.register()
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    written(tmp_path / "lab.py", WRITTEN_FOR_NLPIPE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("DOCFLOW_SPACY_MODELS", str(tmp_path / "models"))  # and so a new search
    yield tmp_path
    sys.modules.pop("lab", None)


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("hello world", "0x5eb63bbbe01eeed093cb22bb8f5acdc3"),
        ("", "0xd41d8cd98f00b204e9800998ecf8427e"),
        ("0x" + "z" * 32, "0x" + "z" * 32),
    ],
)
def test_ids_are_those_that_nlpipe_computes(text, id):
    assert nlp.text_id(text) == id


def test_a_path_that_looks_like_a_hash_is_hashed():
    assert nlp.is_legal_id(nlp.text_id("0x/../" + "a" * 28))


@pytest.mark.parametrize("id", ["", ".a", "a/b", "a\\b", "a\n", "é" * 128, "\ud800"])
def test_an_id_that_is_no_safe_file_name_is_refused(id):
    with pytest.raises(nlp.IllegalId):
        nlp.check_id(id)


def test_a_class_written_for_nlpipe_loads_as_it_is(package, monkeypatch):
    monkeypatch.setenv("DOCFLOW_MODULES", "lab.Mirror")
    module = nlp.load("mirror")
    assert nlp.why_unavailable(module) == ""
    assert module.convert("7", module.process("abc"), "csv") == "id,text\r\n7,cba\r\n"


def test_a_dotted_path_from_a_request_is_never_imported(package):
    with pytest.raises(nlp.UnknownModule, match=r"Unknown module: lab.Mirror. Known modules: \["):
        nlp.load("lab.Mirror")
    assert "lab" not in sys.modules


def test_entry_points_add_modules_and_a_broken_one_says_why(package):
    points = b"[docflow.modules]\nmirror = lab:Mirror\nbroken = lab:Missing\n"
    written(package / "lab-1.dist-info" / "entry_points.txt", points)
    written(package / "lab-1.dist-info" / "METADATA", b"Name: lab\nVersion: 1\n")
    assert nlp.load("mirror").process("abc") == "cba"
    assert "Cannot load lab:Missing" in nlp.why_unavailable(nlp.load("broken"))


def test_a_bare_name_is_known_and_left_to_outside_workers(monkeypatch):
    monkeypatch.setenv("DOCFLOW_MODULES", "frog")
    assert "not installed on this machine" in nlp.why_unavailable(nlp.load("frog"))


@pytest.mark.parametrize(("path", "why"), [("no.such.Class", "No module"), ("io.StringIO", "name")])
def test_a_path_to_no_module_is_named(path, why):
    with pytest.raises(nlp.BrokenModule, match=f"{path}.*{why}"):
        nlp.load_or_import(path)


def test_a_missing_model_says_how_to_get_it(package):
    assert "docflow models install spacy" in nlp.why_unavailable(nlp.load("spacy"))


def test_the_larger_of_two_models_serves_its_language(package):
    for release in ("nl_core_news_lg-3.8.0", "nl_core_news_sm-3.8.0", "en_core_web_sm-3.8.0"):
        written(package / "models" / release / "config.cfg", b"")
    found = {name: folder.name for name, folder in spacy_models.installed().items()}
    assert found == {"spacy": "en_core_web_sm-3.8.0", "spacy_nl": "nl_core_news_lg-3.8.0"}


class Halves(nlp.Module):
    def process(self, text):
        return str(int(text) // 2) if text else None

    def process_batch(self, texts):
        return [self.process(text) for text in texts]


def test_a_bad_text_in_a_batch_fails_alone():
    first, bad, nothing, last = nlp.process_all(Halves(), ["4", "x", "", "8"])
    assert (first, type(bad), type(nothing), last) == ("2", ValueError, TypeError, "4")


def test_a_server_that_is_down_is_no_fault_of_the_text():
    class Remote(nlp.Module):
        def check_status(self, *_):
            raise ConnectionRefusedError("no Frog here")

        process = check_status

    with pytest.raises(nlp.Unavailable, match="no Frog here"):
        list(nlp.process_all(Remote(), ["text"]))


@settings(derandomize=True, deadline=None)
@given(st.text("abA. \n\r😀"), st.integers(1, 12), st.sampled_from([excerpts, paragraphs]))
def test_excerpts_hold_the_whole_text_at_its_own_offsets(text, longest, cut):
    parts = list(cut(text, longest))
    assert all(text.startswith(part, at) and 0 < len(part) <= longest for at, part in parts)
    assert "".join("".join(part for _, part in parts).split()) == "".join(text.split())


def test_a_cut_prefers_the_end_of_a_sentence_to_an_abbreviation():
    text = "It was raining hard outside. Then Dr. Jones came in and sat down."
    assert next(excerpts(text, 45)).text == "It was raining hard outside."
