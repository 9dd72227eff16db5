"""The Markdown of documents with more structure than headings and paragraphs."""

import gc
import io
import tracemalloc

import pytest
from msgspec.structs import replace
from reportlab.pdfgen.canvas import Canvas

from analysis import AnalysedPage
from analysis.layout import Profile
from analysis.text.hyphenation import Dehyphenator
from analysis.writers.blocks import page_blocks
from analysis.writers.chunks import write_chunks
from ocr.page import Box, Line, Page, Word
from tests.analysis.sketching import analysed, words_at
from tests.analysis.tables.setting import document, table
from tests.analysis.writers.test_markdown import markdown
from tests.analysis.writers.test_tables import MERGED

BODY, BOLD, ITALIC = "Times-Roman", "Times-Bold", "Times-Italic"
PROSE = [
    "The ferry leaves the north quay at seven and calls at both of the",
    "islands before noon, when the crew takes on water and mail for the",
    "way back to the harbour.",
]
PARAGRAPH = " ".join(PROSE)


class Sheets:
    """Draws lines down A4 pages, measured from the top."""

    def __init__(self):
        self._file = io.BytesIO()
        self.canvas, self.y = Canvas(self._file, invariant=True), 150

    def at(self, x, y, text, font=BODY, size=11):
        self.canvas.setFont(font, size)
        self.canvas.drawString(x, 842 - y, text)

    def add(self, *lines, font=BODY, size=11, x=70, gap=10):
        self.y += gap
        for line in lines:
            self.y += 1.25 * size
            self.at(x, self.y, line, font, size)

    def turn(self):
        self.canvas.showPage()
        self.y = 150

    def pages(self, folder):
        self.canvas.save()
        return analysed(self._file.getvalue(), folder)

    def blocks(self, folder):
        return markdown(self.pages(folder), folder).strip().split("\n\n")


@pytest.fixture
def sheets():
    return Sheets()


def test_a_sentence_runs_past_footnotes_running_heads_and_slugs(sheets, tmp_path):
    for number, lines in enumerate([PROSE + PROSE[:2], PROSE[2:] + PROSE, PROSE], 1):
        sheets.at(70, 120, "Harbour Board Annual Review")
        sheets.at(290, 730, str(number + 40))
        sheets.canvas.rotate(90)
        sheets.at(300, 842 + 25, f"proof 7 sheet {number}", size=6)
        sheets.canvas.rotate(-90)
        sheets.add(*lines)
        if number == 1:
            sheets.at(70, 690, "1 In winter it leaves at eight.", size=8)
        sheets.turn()
    assert sheets.blocks(tmp_path) == [
        *[PARAGRAPH] * 2,
        "1 In winter it leaves at eight.",
        "<!-- page 2 -->",
        PARAGRAPH,
        "<!-- page 3 -->",
        PARAGRAPH,
    ]


def test_a_sentence_runs_past_a_pull_quote_and_a_note_without_a_mark(sheets, tmp_path):
    sheets.add(*PROSE[:2])
    sheets.add("We have never missed", "a single crossing.", size=16)
    sheets.add(PROSE[2], *PROSE[:2])
    sheets.canvas.line(70, 842 - 590, 130, 842 - 590)
    sheets.at(70, 600, "This review was printed by the Harbour Board in May", size=8)
    sheets.turn()
    sheets.add(PROSE[2])
    blocks = sheets.blocks(tmp_path)
    assert blocks[0] == blocks[2] == PARAGRAPH
    assert "crossing" in blocks[1] and blocks[3].startswith("This review")


def test_a_footer_that_counts_pages_goes_wherever_it_stands_but_a_question_stays(sheets, tmp_path):
    for number in 1, 2:
        sheets.at(70, 60, f"Question {number}")
        sheets.add(*PROSE * number)
        sheets.add(f"Harbour Board | Review | {number}", size=8, gap=30)
        sheets.turn()
    text = "\n".join(sheets.blocks(tmp_path))
    assert "Question 1" in text and "Question 2" in text and "Review" not in text


def test_an_abstract_is_not_the_parent_of_the_sections(sheets, tmp_path):
    for heading, size in ("Abstract", 14), ("1 Routes", 13), ("1.1 Summer", 11), ("Sources", 14):
        sheets.add(heading, font=BOLD, size=size)
        sheets.add(*PROSE)
    assert sheets.blocks(tmp_path)[::2] == [
        "## Abstract",
        "## 1 Routes",
        "### 1.1 Summer",
        "## Sources",
    ]


def test_details_in_the_margins_are_not_lost(sheets, tmp_path):
    for number in 1, 2, 3:
        sheets.at(70, 50, f"Invoice {4710 + number}")
        sheets.at(70, 800, "IBAN DE89 3704 0044 0532 0130 00", size=8)
        sheets.at(400, 800, "COBADEFF", size=8)
        sheets.add(*PROSE)
        sheets.turn()
    text = "\n".join(sheets.blocks(tmp_path))
    assert [text.count(each) for each in ("4711", "4712", "4713", "DE89", "COBADEFF")] == [1] * 5


def test_levels_follow_the_numbers_and_the_documents_own_styles(sheets, tmp_path):
    for size, text in (30, "Ferry manual"), (22, "Second edition"), (18, "For all crews"):
        sheets.add(text, font=BOLD, size=size)
    sheets.turn()
    for heading in "1 Routes", "1.1 Summer", "Weekdays", "Holidays", "1.2 Winter", "2 Fares":
        sheets.add(heading, font=BOLD if heading[0].isdigit() else ITALIC)
        sheets.add(*PROSE, gap=0)
    headings = [block for block in sheets.blocks(tmp_path) if block[0] == "#"]
    assert headings[0] == "# Ferry manual"
    assert headings[-6:] == [
        "## 1 Routes",
        "### 1.1 Summer",
        "#### Weekdays",
        "#### Holidays",
        "### 1.2 Winter",
        "## 2 Fares",
    ]


def test_a_key_figure_is_no_heading(sheets, tmp_path):
    sheets.add("1st", font=BOLD, size=40)
    sheets.add("electric ferry", font=BOLD, size=15, gap=0)
    sheets.add(*PROSE)
    assert sheets.blocks(tmp_path) == ["1st", "electric ferry", PARAGRAPH]


def test_the_outline_names_headings_that_look_like_text(sheets, tmp_path):
    for depth, title in (0, "Routes"), (1, "Summer"), (0, "Fares"):
        sheets.canvas.bookmarkPage(title)
        sheets.canvas.addOutlineEntry(title, title, depth)
        sheets.add(title, *PROSE)
    assert sheets.blocks(tmp_path)[::2] == ["## Routes", "### Summer", "## Fares"]


def test_code_is_fenced_with_its_indents_and_blank_lines(sheets, tmp_path):
    code = ["def fare(age):", "    if age < 12:", "        return half", "", '    return "```"']
    sheets.add(*PROSE)
    sheets.add("Listing 1: The fare")
    sheets.add(*code, font="Courier", size=9, gap=2)
    pages = sheets.pages(tmp_path)
    fenced = "\n".join(["````", *code, "````"])
    assert markdown(pages, tmp_path) == f"{PARAGRAPH}\n\nListing 1: The fare\n\n{fenced}\n"
    kinds = {block["BlockType"] for block in page_blocks(pages[0])}
    assert kinds == {"PAGE", "LINE", "WORD", "LAYOUT_TEXT"}


def test_a_typewritten_letter_is_not_code(sheets, tmp_path):
    sheets.add("Dear Ann (and crew),", font="Courier")
    sheets.add(*PROSE, font="Courier")
    assert sheets.blocks(tmp_path) == ["Dear Ann (and crew),", PARAGRAPH]


def test_line_numbers_are_left_out_but_numbered_items_keep_theirs(sheets, tmp_path):
    for number, line in enumerate(PROSE * 4, 1):
        sheets.add(line, gap=0)
        sheets.at(45, sheets.y, str(number))
    sheets.turn()
    for number in range(1, 13):
        sheets.add(f"{number} Check the lamp of this number and sign for it", gap=0)
    blocks = sheets.blocks(tmp_path)
    assert blocks[:5] == [*[PARAGRAPH] * 4, "<!-- page 2 -->"]
    assert all(f"{number} Check" in "".join(blocks[5:]) for number in range(1, 13))


def test_each_numbered_reference_is_an_item(sheets, tmp_path):
    for number in 1, 2:
        sheets.add(f"[{number}] Lee, A. and King, B. The ferries of the north coast.", gap=0)
        sheets.add("Dorn Press, 2030.", x=88, gap=0)
    (items,) = sheets.blocks(tmp_path)
    assert items.split("\n") == [
        f"- \\[{number}\\] Lee, A. and King, B. The ferries of the north coast. Dorn Press, 2030."
        for number in (1, 2)
    ]


def test_each_entry_of_the_contents_is_an_item(sheets, tmp_path):
    sheets.add("Routes " + ". " * 8 + "3")
    sheets.add("in summer " + ". " * 6 + "4", x=90, gap=0)
    sheets.add("Fares " + ". " * 8 + "9", gap=0)
    assert sheets.blocks(tmp_path) == [
        "- Routes ........ 3\n  - in summer ...... 4\n- Fares ........ 9"
    ]


@pytest.mark.parametrize(
    ("uri", "written"),
    [
        ("https://example.com/a (b)", "[The ferry](https://example.com/a%20%28b%29) leaves"),
        ("javascript:alert(1)", "The ferry leaves"),
    ],
)
def test_a_link_is_kept_unless_it_could_run(sheets, tmp_path, uri, written):
    sheets.add(*PROSE)
    sheets.canvas.linkURL(uri, (69, 842 - 176, 113, 842 - 163))
    assert sheets.blocks(tmp_path)[0].startswith(written)


def test_a_figure_takes_its_labels_out_of_the_sentence_that_it_interrupts(sheets, tmp_path):
    sheets.add(*PROSE[:2])
    for label, font, size in ("400", BODY, 8), ("in thousands", "Helvetica", 11):
        sheets.add(label, font=font, size=size, gap=25)
    sheets.add("Figure 2. Passengers by month", font=BOLD, size=13)
    sheets.add(PROSE[2], gap=20)
    assert sheets.blocks(tmp_path) == [
        PARAGRAPH,
        "<!-- figure -->",
        "400  \nin thousands",
        "Figure 2. Passengers by month",
    ]


def test_a_table_with_merged_cells_is_html(tmp_path):
    rows = [[text.replace("1", "<1") for text in row] for row in MERGED]
    merged = table(rows, "grid", ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 1), (0, 2)), colWidths=70)
    text = markdown(analysed(document(merged), tmp_path), tmp_path)
    assert text.startswith("<table>\n<tr><th>") and text.endswith("</tr>\n</table>\n")
    assert '<th colspan="2">' in text and '<td rowspan="2">' in text
    assert "&lt;1" in text and "<1" not in text


def test_the_text_is_not_held_in_memory(sheets, tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.spool.MAX_BYTES_IN_MEMORY", 1)
    monkeypatch.setattr("analysis.writers.markdown.BATCH", 10)
    sheets.add(*PROSE * 10)
    page = sheets.pages(tmp_path)[0].page

    held = {}

    class Pages:
        def __iter__(self):
            for number in range(1, 31):
                if number in (10, 30):  # the last pass is the one that writes
                    gc.collect()
                    held[number] = tracemalloc.get_traced_memory()[0]
                yield AnalysedPage(replace(page, number=number))

    tracemalloc.start()
    write_chunks(Pages(), tmp_path)
    tracemalloc.stop()
    assert held[30] - held[10] < 20 * len(page.text) / 2


def test_the_authors_of_a_paper_are_no_headings(sheets, tmp_path):
    sheets.add("Ferries of the north", font=BOLD, size=22)
    sheets.add("Ann Lee and Ben King", font=BOLD, size=13)
    sheets.add("Abstract", font=BOLD, size=13)
    sheets.add(*PROSE)
    assert sheets.blocks(tmp_path)[1:3] == ["Ann Lee and Ben King", "## Abstract"]


def test_a_letter_of_a_symbol_font_is_a_bullet_and_a_typed_rule_is_left_out(sheets, tmp_path):
    for text in "Oak chairs", "Pine desks":
        sheets.add(text, x=76, gap=0)
        sheets.at(60, sheets.y, "f", font="Courier")
    sheets.add("." * 40)
    sheets.add(*PROSE)
    assert sheets.blocks(tmp_path) == ["- Oak chairs\n- Pine desks", PARAGRAPH]


def test_captions_side_by_side_stay_apart(sheets, tmp_path):
    sheets.add(*PROSE)
    sheets.add("Figure 1: The old ferry")
    sheets.at(300, sheets.y, "Figure 2: The new one")
    assert sheets.blocks(tmp_path)[1:] == ["Figure 1: The old ferry", "Figure 2: The new one"]


@pytest.mark.parametrize(("last_space", "joined"), [(1, "보험금을 지급"), (0, "보험 금을 지급")])
def test_korean_is_joined_inside_a_word_if_the_file_keeps_its_spaces(last_space, joined):
    places = [0, 4, 8 + last_space]
    texts = ["보험", "금을", "지급"]
    words = [Word(t, Box(0, 0, 9, 9), 9, drawn=n) for t, n in zip(texts, places, strict=True)]
    hyphens = Dehyphenator([Page(1, 595, 842, [Line([word]) for word in words])])
    assert "".join(map(hyphens.word_ending, words, words[1:])) + texts[-1] == joined


def test_code_in_a_proportional_font_is_known_by_its_braces(sheets, tmp_path):
    sheets.add(*PROSE)
    sheets.add("int main() {")
    sheets.add("return 0;", x=90, gap=0)
    sheets.add("}", gap=0)
    fence, first, second, *_ = sheets.blocks(tmp_path)[1].split("\n")
    assert (fence, first, second.strip(), second[0]) == ("```", "int main() {", "return 0;", " ")


def test_a_page_number_under_short_pages_is_left_out(sheets, tmp_path):
    for page in 1, 2:
        sheets.add(*PROSE * page)
        sheets.add(str(50 + page), x=292)
        sheets.turn()
    assert not {"51", "52"} & set(sheets.blocks(tmp_path))


def test_headings_in_the_bodys_type_are_known_by_the_space_above_them(sheets, tmp_path):
    sheets.add(*PROSE)
    for heading in "Summer routes", "Winter routes":
        sheets.add(heading, gap=24)
        sheets.add(*PROSE, gap=8)
    assert sheets.blocks(tmp_path)[1::2] == ["## Summer routes", "## Winter routes"]


def test_a_forms_line_numbers_across_a_page_break_are_not_page_numbers(sheets, tmp_path):
    sheets.add(*PROSE)
    sheets.at(60, 802, "23")
    sheets.at(120, 802, "Add the lines above")
    sheets.turn()
    sheets.at(60, 46, "24")
    sheets.at(120, 46, "Total tax from the first page")
    sheets.add(*PROSE)
    words = " ".join(sheets.blocks(tmp_path)).split()
    assert {"23", "24"} <= set(words)


def test_a_heading_of_the_body_that_starts_two_pages_is_no_running_head(sheets, tmp_path):
    for _ in range(2):
        sheets.at(70, 40, "Crew on duty", font=BOLD)
        sheets.add(*PROSE * 3)
        sheets.add("Crew on duty", font=BOLD)
        sheets.add(*PROSE)
        sheets.turn()
    assert "".join(sheets.blocks(tmp_path)).count("Crew on duty") == 4


def test_a_web_address_keeps_the_hyphen_at_which_it_wraps():
    lines = ["See https://example.org/vaccine-", "considerations for each vac-", "cine."]
    text = "See https://example.org/vaccine-considerations for each vaccine."
    assert Dehyphenator([]).unwrap(lines) == text


def test_a_word_that_is_broken_inside_a_cell_is_joined(tmp_path):
    rows = [["Depen-\ndency", "Pages"], ["Reader", "10-\n20"], ["Writer", "30"]]
    written = markdown(analysed(document(table(rows)), tmp_path), tmp_path)
    assert "| Dependency | Pages |" in written and "| Reader | 10-20 |" in written


@pytest.mark.parametrize(("rest", "space"), [("files/policy.pdf.", ""), ("and elsewhere.", " ")])
def test_a_web_address_that_wraps_at_a_slash_stays_whole(rest, space):
    start = "It is at https://example.org/investors/"
    assert Dehyphenator([]).unwrap([start, rest]) == start + space + rest


def test_a_heading_may_end_in_a_line_in_brackets(sheets, tmp_path):
    for heading in ["Summer routes"], ["Winter routes"], ["Other means", "of travel", "(AMOTs)"]:
        sheets.add(*heading, font=BOLD)
        sheets.add(*PROSE, gap=4)
    assert "## Other means of travel (AMOTs)" in sheets.blocks(tmp_path)


def test_a_lettered_heading_may_head_numbered_paragraphs(sheets, tmp_path):
    for heading in "(a) Summer routes", "(b) Winter routes":
        sheets.add(heading, font=BOLD)
        sheets.add(*PROSE, gap=4)
    sheets.add("(c) Night routes", font=BOLD)
    sheets.add("(1) " + PROSE[0], *PROSE[1:], gap=4)
    assert "## (c) Night routes" in sheets.blocks(tmp_path)


def test_a_typed_rule_is_not_joined_to_the_lines_around_it(sheets, tmp_path):
    sheets.add("Minimum amount due: 23.00", "=" * 60, "REWARD POINTS", "=" * 60, "Earned: 530")
    assert sheets.blocks(tmp_path)[::2] == [
        "Minimum amount due: 23.00",
        "REWARD POINTS",
        "Earned: 530",
    ]


def test_references_with_hanging_indents_are_one_paragraph_each(sheets, tmp_path):
    references = [
        [
            "Hirzer, M., Beleznai, C., Roth, P. M., and Bischof, H.",
            "(2011). Finding people. In Image Analysis, page 9.",
        ],
        [
            "Liao, R., Cao, C., Garcia, E. B., Yu, S., and Huang, Y.",
            "(2017). Gait in winter. In Biometrics, pages 4 to 8.",
        ],
    ]
    for first, rest in references:
        sheets.add(first, gap=0)
        sheets.add(rest, x=85, gap=0)
    assert sheets.blocks(tmp_path) == [" ".join(lines) for lines in references]


def test_chinese_prose_with_latin_names_in_it_is_no_code():
    texts = [
        f"在系统中使用动态库lib{name}来控制相机工作，您可以在程序中调用" for name in "abcdefghijkl"
    ]
    lines = [
        Line([Word(text, Box(70, 20 * n, 400, 20 * n + 11), 11, font=1)])
        for n, text in enumerate(texts)
    ]
    prose = [Line(words_at(text, 0, n)) for n, text in enumerate(PROSE * 3)]
    assert 1 not in Profile([AnalysedPage(Page(1, 595, 842, lines + prose))]).code_fonts
