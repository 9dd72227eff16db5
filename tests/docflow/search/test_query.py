"""The index, on whichever database the tests run on."""

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from docflow.accounts.models import Client
from docflow.jobs.models import Job
from docflow.search import index, matching, query, ranking
from docflow.search.models import IndexState
from docflow.search.query import search
from docflow.search.snippets import snippet
from docflow.search.terms import parse
from ocr import DocumentError

# InnoDB indexes a row only when it is committed.
needs_commits = pytest.mark.django_db(transaction=True)

LONG_WORD = "Donaudampfschifffahrtselektrizitätenhauptbetriebswerkbauunterbeamtengesellschaft"
PAGES = {
    "letter": "A letter from Müller AG about seven garden chairs.",
    "german": f"Die Größe der STRASSE. {LONG_WORD}",
    "french": "L'e\u0301te\u0301 au cœur de Łódź: la ﬁnale",
    "broken": "They leave our ware-\nhouse with a well-\nknown carrier, im\u00admedi\u00adately.",
    "numbers": "Invoice INV-2024-07 for 1,284.50 to ada@example.org",
    "other number": "Order INV2024/08 of 07 chairs in the garden",
    "japanese": "東京都の請求\n書をＡＢＣ社へ ｶﾞｲﾄﾞ",
    "kyoto": "京都と東の国",
    "korean": "서울에서 보낸 편지",
    "thai": "ภาษาไทยง่าย",
    "russian": "Счёт на достопримечательности",
    "hebrew": "שָׁלוֹם עולם",
    "arabic": "مُحَمَّد ٢٠٢٥",
    "hindi": "काम किताब",
    "grouped": "Due 3,259.68 now, or 1 240,00 or 7'500 or 1,23,456. See INV-2025-1023 12.03.2031",
    "ungrouped": "Due 3259.68 now, or 1240,00. See INV20251023 and DE89370400440532013000",
    "account": "IBAN DE89 3704 0044 0532 0130 00, call (555) 123-4567",
    "apart": "Rows 10-12: 500\t200\n300 at 32,596.8 and 12.50 100",
    "singular": "One pancake, box, company, knife and child for a new organ. Rechnung",
    "plural": "Two pancakes, boxes, companies, knives and children. The news. Rechnungen",
}
AMOUNTS = "3259.68", "3,259.68", "3.259,68", '"due 3259.68 now"', "3259.6*", "1240,00", "1 240,00"
REFERENCES = "inv20251023", "INV-2025-1023", "INV-2025-10*"
FINDS = {
    "chairs garden": ["letter", "other number"],
    '"garden chairs"': ["letter"],
    "“garden chairs”": ["letter"],
    '"garden chairs': ["letter"],
    '"chairs garden"': [],
    '"seven gard"*': ["letter"],
    "chair": ["letter", "other number"],
    '"chair"': [],
    "chair*": ["letter", "other number"],
    "ag from a": ["letter"],
    "muller": ["letter"],
    "grosse straße": ["german"],
    LONG_WORD: ["german"],
    f"{LONG_WORD}en": [],
    f"{LONG_WORD[:-2]}*": ["german"],
    "ÉTÉ coeur lodz finale": ["french"],
    '"our warehouse with"': ["broken"],
    '"a well-known carrier"': ["broken"],
    "immediately": ["broken"],
    '"immediately they"': [],
    "INV-2024-07": ["numbers"],
    "inv2024": ["numbers", "other number"],
    "INV-2024-0*": ["numbers", "other number"],
    "1,284.50 ada@example.org": ["numbers"],
    "東京": ["japanese"],
    "京都": ["japanese", "kyoto"],
    "請求書 abc ガイド": ["japanese"],
    "カイト": [],
    "서울": ["korean"],
    "ไทย": ["thai"],
    "СЧЕТ достопримеч*": ["russian"],
    "достопримечательность": [],
    "שלום": ["hebrew"],
    "محمد 2025": ["arabic"],
    "काम": ["hindi"],
    "कम": [],
    **{asked: ["grouped", "ungrouped"] for asked in (*AMOUNTS, *REFERENCES)},
    "7500 123456 12032031": ["grouped"],
    "DE89370400440532013000": ["ungrouped", "account"],
    "DE89 3704 0044 0532 0130 00": ["ungrouped", "account"],
    "5551234567": ["account"],
    "200 500": ["apart"],
    "500 200": ["apart"],
    **{
        other_number: [] for other_number in ("325968", "1012", "500200", "200300", "50100", "1250")
    },
    "pancakes boxes companies knives children rechnungen": ["singular", "plural"],
    "pancake box company knife child rechnung": ["singular", "plural"],
    '"pancakes"': ["plural"],
    "news": ["plural"],
    "organisation": [],
    "garden OR nothing": [],
    "-garden +(seven) ~chairs: ^letter": ["letter"],
    "% _ * \" '": [],
}


@pytest.fixture(params=[0, 3, 1000], ids=["indexed", "partly recent", "recent"])
def any_age(request, monkeypatch, transactional_db):
    """Recent pages are scanned and older ones are looked up, to the same effect."""
    IndexState.objects.get_or_create(format=index.current_format(), stale_below=0)
    monkeypatch.setattr(query, "RECENT_PAGES", request.param)


def add(job_id, *texts, client_id=1):
    index.add(index.entry(job_id, client_id, page, text) for page, text in enumerate(texts, 1))


def places(hits):
    return [(hit.job_id, hit.page) for hit in hits]


def shown(text, asked):
    parts = snippet(text, parse(asked))
    return "".join(f"[{part.text}]" if part.is_match else part.text for part in parts)


@needs_commits
def test_queries_find_exactly_the_pages_that_a_reader_would(any_age):
    add(1, *PAGES.values())

    found = {asked: [list(PAGES)[hit.page - 1] for hit in search(asked)] for asked in FINDS}

    assert found == FINDS


@needs_commits
def test_a_client_pages_through_its_own_hits_newest_job_first(any_age):
    for job_id in (2, 4, 1, 3):
        add(job_id, "apple", "pear", "apple 1", client_id=2 if job_id == 3 else 1)
    hits = []

    while more := search("apple", Client(pk=1), hits[-1].cursor if hits else None, limit=4):
        assert len(more) <= 4
        hits += more

    assert places(hits) == [(4, 1), (4, 3), (2, 1), (2, 3), (1, 1), (1, 3)]
    assert places(search("apple", Client(pk=2))) == [(3, 1), (3, 3)]
    assert places(search("apple", limit=3)) == [(4, 1), (4, 3), (3, 1)]
    assert search("2") == []


@needs_commits
def test_documents_are_ranked_by_phrase_then_by_mentions_then_by_age(any_age):
    add(1, "garden", "chairs in the garden", "garden chairs")
    add(2, "chairs for a garden wall, " * 4)
    add(3, *["chairs in the garden"] * 9)
    add(4, "chairs chairs chairs chairs and a garden")

    ranked, older = ranking.rank(parse("garden chair*"))

    assert [hit.job_id for hit in ranked] == [1, 2, 4, 3]
    assert (ranked[0].best_page, ranked[0].pages, older) == (3, [2, 3], None)
    assert [hit.score.mentions for hit in ranking.rank(parse("chairs")).documents] == [3, 3, 1, 1]


@needs_commits
def test_batches_of_ranked_documents_leave_none_out_and_repeat_none(any_age, monkeypatch):
    monkeypatch.setattr(ranking, "PAGES_PER_BATCH", 4)
    monkeypatch.setattr(ranking, "ENOUGH_PAGES", 2)
    for job_id, pages in enumerate([1, 6, 1, 1, 2, 5, 1], 1):
        add(job_id, *["apple"] * pages, "pear")

    batches = [ranking.rank(parse("apple"))]
    while batches[-1].older:
        batches.append(ranking.rank(parse("apple"), batches[-1].older))

    assert [hit.job_id for batch in batches for hit in batch.documents] == [7, 6, 5, 4, 3, 2, 1]


@needs_commits
def test_words_too_common_to_look_up_still_have_to_be_there(monkeypatch):
    monkeypatch.setattr(query, "RECENT_PAGES", 2)
    add(1, "zebra", "zebra the", "the zebra", "zebra")
    add(2, "the", "the")

    assert places(search("zebra th*", limit=2)) == [(1, 2), (1, 3)]
    assert places(search('"zebra th"*')) == [(1, 2)]
    assert places(search('"the zebra"')) == [(1, 3)]


@needs_commits
def test_a_removed_or_undone_job_leaves_nothing_and_its_neighbours_stay(any_age):
    for job_id in (1, 2, 3):
        add(job_id, "apple")
    with transaction.atomic():
        add(4, "apple")
        transaction.set_rollback(True)

    index.remove(2)

    assert places(search("apple", limit=2)) == [(3, 1), (1, 1)]


@needs_commits
def test_neighbouring_words_rank_above_scattered_ones_whatever_their_stop_words(any_age):
    add(1, "a break notice for the tenant")
    add(2, "the notice, the break, the notice, the break")

    assert [hit.job_id for hit in ranking.rank(parse("the break notice")).documents] == [1, 2]


@needs_commits
def test_only_the_pages_of_the_given_jobs_are_found(any_age, submit):
    jobs = [submit().pk for _ in range(5)]
    for job_id in jobs:
        add(job_id, "apple", "apple")
    some = Job.objects.filter(pk__in=[jobs[1], jobs[3]], created_at__lte=timezone.now())

    hits = search("apples", limit=3, jobs=some)

    assert places(hits) == [(jobs[3], 1), (jobs[3], 2), (jobs[1], 1)]
    assert search("apple", jobs=Job.objects.filter(pk=0)) == []


def test_a_snippet_shows_the_best_match_and_no_stray_stop_word():
    text = "The notice is the first. " + "Of the rest, " * 20 + "the tenant gave the break notice."

    assert shown(text, "the break notice").endswith(" the tenant gave [the] [break] [notice].")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1000, 10**12), st.permutations(["", ",", ".", " ", "'", "\u202f"]))
def test_a_number_finds_itself_however_either_is_grouped(number, marks):
    printed, asked = (f"{number:,}".replace(",", mark) for mark in marks[:2])

    assert shown(f"Total {printed} due", asked) == f"Total [{' '.join(printed.split())}] due"


@pytest.mark.parametrize("asked", ["a " * 65, "a" * 501])
def test_a_query_past_the_limits_is_refused(asked):
    with pytest.raises(DocumentError, match="at most 64 words"):
        search(asked)


def test_a_snippet_is_the_pages_own_text_around_the_match():
    text = "before " * 30 + "the Größe of our ware-\nhouse" + " after" * 60

    cut = shown(text, "warehouse grosse")

    assert cut.startswith("…before before")
    assert " the [Größe] of our [ware- house] after " in cut
    assert cut.endswith("after after…")
    assert len(cut) < 250
    assert shown("garden chairs", '"garden chairs" chair*') == "[garden chairs]"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(max_size=12), st.text("aé東1 -\n\u0301\u00ad", max_size=12))
def test_any_text_finds_itself_and_what_is_found_can_be_marked(first, second):
    text = f"{first} {second}"
    tokens = index.entry(1, 1, 1, text).tokens

    assert tokens.isascii()
    for term in parse(text):
        assert term.variants[0].needle in tokens
        assert matching.find(text, [term])
