"""Time `spacy` through the service against nlp.pipe, and score its lemmas and tags on CoNLL-U."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from analysis import nlp
from analysis.nlp import spacy_models
from analysis.nlp.annotation import decode
from docflow.nlpipe import Client, get_client
from docflow.pipeline.capacity import default_workers
from tests.service import Service

FIGURES = ("accuracy", "speed")
POLL_SECONDS = 0.1
PIPE_BATCH_SIZES = (32, 256)  # the faster one counts


class Word(NamedTuple):
    start: int
    end: int
    lemma: str
    upos: str
    tag: str


class Document(NamedTuple):
    text: str
    words: list[Word]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conllu", type=Path, help="a treebank, whose documents are the texts")
    parser.add_argument("--module", default="spacy")
    parser.add_argument("--only", nargs="+", choices=FIGURES, default=FIGURES)
    parser.add_argument("--texts", type=int, default=1000, help="to time, going round the treebank")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cores", type=int, default=default_workers())
    arguments = parser.parse_args()
    documents = list(read_treebank(arguments.conllu))
    if "accuracy" in arguments.only:
        accuracy(arguments.module, documents)
    if "speed" in arguments.only:
        texts = [documents[index % len(documents)].text for index in range(arguments.texts)]
        speed(arguments.module, texts, arguments.cores, arguments.repeats)


def read_treebank(path: Path) -> Iterator[Document]:
    """Running text, with no sign of where the treebank's sentences and words end."""
    text, words = "", []
    for sentence in path.read_text(encoding="utf-8").strip().split("\n\n"):
        if "# newdoc" in sentence and text:
            yield Document(text, words)
            text, words = "", []
        if text:
            text += "\n\n" if "# newpar" in sentence else " "
        lines = sentence.split("\n")
        position = len(text)
        text += next(line.removeprefix("# text = ") for line in lines if line[:9] == "# text = ")
        for number, form, lemma, upos, tag, *_ in (
            row.split("\t") for row in lines if row[0] != "#"
        ):
            if not number.isdecimal():
                continue
            start = len(text) - len(text[position:].lstrip())
            if text.startswith(form, start):
                position = start + len(form)
                words.append(Word(start, position, lemma, upos, tag))
            else:
                raise SystemExit(f"{form!r} is not spelt out in its sentence, so has no offset.")
    yield Document(text, words)


def accuracy(name: str, documents: list[Document]) -> None:
    """A word that the module splits otherwise counts as wrong throughout."""
    results = nlp.process_all(nlp.load(name), [document.text for document in documents])
    pairs = []
    for document, result in zip(documents, results, strict=True):
        annotation = decode(result)
        found = {(t.offset, t.end): t for tokens in annotation.sentences for t in tokens}
        pairs += [(word, found.get((word.start, word.end))) for word in document.words]
    aligned = [(word, token) for word, token in pairs if token]
    print(f"{annotation.model} {annotation.version}, {len(pairs):,} words, from raw text")
    print(f"  words split alike: {len(aligned) / len(pairs):.3f}")
    for label, field in (("lemma", "lemma"), ("universal tag", "upos"), ("fine tag", "tag")):
        right = sum(getattr(word, field) == getattr(token, field) for word, token in aligned)
        print(f"  {label}: {right / len(pairs):.3f} ({right / len(aligned):.3f} of those)")


def speed(name: str, texts: list[str], cores: int, repeats: int) -> None:
    """Both sides have their models loaded, and have met the texts, before the clock starts."""
    with ProcessPoolExecutor(cores) as pool:
        time_pipe(pool, name, texts, cores, PIPE_BATCH_SIZES[0])
        alone = min(
            statistics.median(time_pipe(pool, name, texts, cores, size) for _ in range(repeats))
            for size in PIPE_BATCH_SIZES
        )
    with tempfile.TemporaryDirectory() as folder, Service(folder, DOCFLOW_WORKERS=cores) as service:
        client = get_client(service.url, service.api.credentials["token"])
        rounds = [time_service(client, name, texts, number) for number in range(repeats + 1)]
    served = statistics.median(rounds[1:])
    print(f"{len(texts):,} texts, {sum(map(len, texts)):,} characters, {cores} core(s)")
    print(f"  nlp.pipe in {cores} process(es): {alone:.2f} s")
    print(f"  the service, from submission to results: {served:.2f} s")
    print(f"  the service keeps {alone / served:.0%} of the speed")


def time_pipe(
    pool: ProcessPoolExecutor, name: str, texts: list[str], cores: int, size: int
) -> float:
    started = time.perf_counter()
    for share in [pool.submit(pipe, name, texts[core::cores], size) for core in range(cores)]:
        share.result()
    return time.perf_counter() - started


def pipe(name: str, texts: list[str], batch_size: int) -> int:
    return sum(map(len, model(name).pipe(texts, batch_size=batch_size)))


@cache
def model(name: str) -> Any:
    import spacy

    return spacy.load(spacy_models.installed()[name])


def time_service(client: Client, name: str, texts: list[str], number: int) -> float:
    started = time.perf_counter()
    ids = client.bulk_process(name, texts, [f"{number}-{index}" for index in range(len(texts))])
    waiting = ids
    while waiting:
        while client.status(name, waiting[-1]) in ("PENDING", "STARTED"):
            time.sleep(POLL_SECONDS)
        states = client.bulk_status(name, waiting)
        waiting = [id for id in waiting if states[id] in ("PENDING", "STARTED")]
    client.bulk_result(name, ids)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
