import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rapidfuzz.distance import Levenshtein

from analysis import AnalysedPage, analyse
from analysis.writers.markdown import write_markdown
from ocr.page import Line, Page, Widget
from tests.analysis.reports import outline, report
from tests.analysis.sketching import analysed, sketched, square, words_at
from tests.printing import bind, render, worn

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def markdown(pages, folder):
    write_markdown(pages, folder)
    return (folder / "document.md").read_text(encoding="utf-8")


def of_sketch(sketch, folder):
    return markdown([analyse(sketched(sketch), tables=True, forms=False)], folder)


def parsed(text):
    """What a Markdown reader makes of it, in the shape of `outline`."""
    parts, tags = [], []
    for token in PARSER.parse(text):
        if token.nesting:
            tags = [*tags, token.tag] if token.nesting > 0 else tags[:-1]
        elif not token.content.startswith("<!-- page"):
            plain = (
                child.content if child.type == "text" else f"<{child.type}>"
                for child in token.children or [token]
            )
            parts.append((tags[0] if tags else token.type, "".join(plain)))
    return parts


def paragraphs_joined(parts):
    joined = []
    for kind, text in parts:
        if kind == "p" and joined[-1][0] == "p":
            text = f"{joined.pop()[1]} {text}"
        joined.append((kind, text))
    return joined


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    st.integers(0, 9999),
    st.integers(1, 2),
    st.sampled_from(["Helvetica", "Times-Roman"]),
    st.booleans(),
)
def test_a_digital_report_comes_back_as_it_was_written(
    tmp_path_factory, seed, columns, font, justified
):
    folder, parts = tmp_path_factory.mktemp("report"), outline(seed, 2 * columns)
    pages = analysed(report(parts, columns, font, justified), folder)
    found = parsed(markdown(pages, folder))
    if columns > 1:  # nothing shows whether a paragraph goes on after a full stop at a column's end
        found, parts = paragraphs_joined(found), paragraphs_joined(parts)
    assert found == parts
    assert not any(page.fields for page in pages)


@pytest.mark.parametrize(("seed", "columns"), [(1, 1), (2, 2), (3, 2)])
def test_a_scanned_report_keeps_its_structure_and_its_words(seed, columns, tmp_path):
    parts = outline(seed, 1 + columns)
    images = [worn(image, skew=0.7) for image in render(report(parts, columns), 200)]
    found = parsed(markdown(analysed(bind(images, 200), tmp_path), tmp_path))
    assert [kind for kind, _ in found] == [kind for kind, _ in parts]
    for (_, text), (_, written) in zip(found, parts, strict=True):
        assert len(text.split()) == len(written.split())
        assert Levenshtein.distance(text, written) <= 2


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.text("\\`*_[]()<>&#;|~!+-=.:1a", min_size=1, max_size=5), min_size=1, max_size=4)
)
def test_text_never_turns_into_markup(tmp_path_factory, words):
    text = " ".join(words)
    page = AnalysedPage(Page(1, 595, 842, [Line(words_at(text, 0, 0))]))
    assert parsed(markdown([page], tmp_path_factory.getbasetemp())) == [("p", text)]


def test_a_hyphen_at_a_line_end_goes_only_if_it_merely_broke_the_word(tmp_path):
    text = of_sketch(
        """
        The long-term plan was made by the inter-
        national board, who wanted a more long-
        term view of all the bridges of the Anglo-
        Saxon period and of the years from 1914-
        1918, as well as of the mills of the pre-
        and post-war years.
        """,
        tmp_path,
    )
    for joined in "international", "more long-term", "Anglo-Saxon", "1914-1918", "pre- and":
        assert joined in text


def test_an_address_keeps_its_lines(tmp_path):
    assert (
        of_sketch("Ada King\n12 Mill Lane\nDorn", tmp_path) == "Ada King  \n12 Mill Lane  \nDorn\n"
    )


def test_lists_nest_and_show_the_printed_numbers(tmp_path):
    text = of_sketch("3. Timber\n    • Oak\n    • Ash\n4. Stone\n7. Sand", tmp_path)
    assert text == "3. Timber\n   - Oak\n   - Ash\n4. Stone\n- 7\\. Sand\n"


def test_a_table_stands_once_between_its_paragraphs(tmp_path):
    text = of_sketch(
        """
        We cut these in May.

        Wood       Planks     Price
        Oak|Ash    4          80.00
        Elm        2          30.00
        Yew        1          25.00

        All are sold.
        """,
        tmp_path,
    )
    assert text.startswith(
        "We cut these in May.\n\n| Wood | Planks | Price |\n| --- | --- | --- |\n"
    )
    assert ("table", "Oak|Ash") in parsed(text)
    assert text.endswith("| Yew | 1 | 25.00 |\n\nAll are sold.\n")


def test_checkboxes_show_their_state(tmp_path):
    assert of_sketch("☑ Cargo  ☐ Passengers", tmp_path) == "☑ Cargo ☐ Passengers\n"


def test_leaders_and_typed_rules_do_not_trail_after_their_table(tmp_path):
    text = of_sketch(
        """
        Milk ........... 1.65
        Bread .......... 1.40
        Juice .......... 2.10
        =====================
        Total            5.15
    """,
        tmp_path,
    )
    assert text.endswith("| Total | 5.15 |\n")


def test_a_narrow_german_column_is_unwrapped_before_its_nouns(tmp_path):
    sketch = "Die Pfeiler der alten\nBrücke brauchen neue\nLager aus Stahl."
    assert of_sketch(sketch, tmp_path) == sketch.replace("\n", " ") + "\n"


def test_a_town_keeps_its_own_line_under_a_long_street(tmp_path):
    sketch = "900 Lake Avenue, Suite 200\nMadison, WI 53703"
    assert of_sketch(sketch, tmp_path) == sketch.replace("\n", "  \n") + "\n"


def test_a_cross_typed_into_a_box_is_a_ticked_box(tmp_path):
    page = sketched("☑ Standard")
    page.lines[0].words[:0] = words_at("X", 0, 0)
    assert markdown([AnalysedPage(page)], tmp_path) == "☑ Standard\n"


def test_a_scanned_dash_that_touches_its_item_is_still_a_bullet(tmp_path):
    lines = [
        Line(words_at(t, 0, row, scanned=True)) for row, t in enumerate(["—a copy", "- a bill"])
    ]
    assert markdown([AnalysedPage(Page(1, 595, 842, lines))], tmp_path) == "- a copy\n- a bill\n"


def test_the_state_of_an_interactive_checkbox_is_written(tmp_path):
    button = Widget("checkbox", "agreed", square(0, 0), checked=True)
    page = Page(1, 595, 842, [Line(words_at("I agree", 2, 0))], widgets=[button])
    write_markdown([AnalysedPage(page)], tmp_path)
    assert (tmp_path / "document.md").read_text(encoding="utf-8") == "☑ I agree\n"
