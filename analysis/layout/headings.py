"""Tell titles and section headers from paragraphs."""

import re
from collections.abc import Container, Iterator

from msgspec.structs import replace

from analysis.layout import thresholds as th
from analysis.layout.lists import BULLETS, is_number, marker
from analysis.layout.model import Containers, Kind, Region, Style, StyledLine, squeezed, step
from analysis.layout.paragraphs import is_row
from analysis.layout.profile import Profile
from analysis.text.geometry import split_runs
from analysis.text.patterns import caption_label
from ocr.order.blocks import DETAIL
from ocr.page import Bookmark, Box, Page

SECTION_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+)\.? ")
_DIVISION = (
    r"(?i:(?:chapter|part|section|appendix|annex|kapitel|teil|anhang|chapitre|cap[ií]tulo) )"
)
_LABEL = re.compile(rf"{_DIVISION}?(?:\d{{1,2}}(?:\.\d+)*|[IVX]+|[A-Z](?:\.\d+)*)[.:]?(?: |$)")
_WORD = re.compile(r"[^\W\d_]{2}")
_DATE = re.compile(
    r"(?:\d\d?\.? )?(?i:jan|feb|m[aä][riy]|apr|ju[nl]|aug|sep|o[ck]t|nov|de[cz])\w{0,6}"
    r"\.? (?:\d\d?, )?\d{4}"
)
_KEY_FIGURE = re.compile(r"\W{0,2}\d[\d.,]* ?(?:st|nd|rd|th|bn|[mkx]|million|billion)?\W{0,2}")
_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)(?:$|[.:—–-])")
_NOT_IN_HEADINGS = re.compile(r"[=√∑∫≤≥☐☑☒]|(?:\. ?){5}")  # a formula, or a line of a form
_PLAIN_HEADING = re.compile(r"(?!Dear |To )[A-ZÀ-Ý][^:;=@]{3,}[\w)]")
_FIELD = re.compile(r".*: .*\d")


def find_bookmarked(lines: list[StyledLine], bookmarks: list[Bookmark]) -> Containers:
    """The headings that the outline names. Either may lack the section's number."""
    found: Containers = {}
    spans: dict[str, list[list[StyledLine]]] = {}
    for span in _spans(lines) if bookmarks else ():
        for name in _names(" ".join(line.text for line in span)):
            spans.setdefault(name, []).append(span)
    for bookmark in bookmarks:
        same = (span for name in _names(bookmark.title) for span in spans.get(name, ()))
        free = [span for span in same if not any(line in found for line in span)]
        if free and not caption_label(bookmark.title).startswith(("tab", "fig")):
            span = max(free, key=lambda span: (round(span[-1].size), span[-1].bold, len(span)))
            region = Region.of(Kind.SECTION_HEADER, span)
            region.outline_depth = bookmark.depth
            found |= dict.fromkeys(span, region)
    return found


def _spans(lines: list[StyledLine]) -> Iterator[list[StyledLine]]:
    for start in range(len(lines)):
        for stop in range(start + 1, min(start + th.MAX_HEADING_LINES + 1, len(lines)) + 1):
            if not any(map(str.isalnum, lines[stop - 1].text)):
                break
            yield lines[start:stop]


def _names(title: str) -> list[str]:
    label = _LABEL.match(title := title.strip())
    return list(filter(None, [squeezed(title), label and squeezed(title[label.end() :])]))


def mark_headings(regions: list[Region], body: float, page: Page, profile: Profile) -> list[Region]:
    """Change the kind of the regions that are headings."""
    texts = [region for region in regions if region.lines]
    for before, region, following in zip([None, *texts], texts, [*texts[1:], None], strict=False):
        if region.kind is not Kind.TEXT:
            continue
        ends_list = before and _carries_on_list(before, region)
        # The words under a key figure such as "85%" complete it.
        ends_figure = before and _KEY_FIGURE.fullmatch(before.text) and region.text[0].islower()
        if ends_list or ends_figure or _KEY_FIGURE.fullmatch(region.text):
            continue
        if profile.has_tagged_headings and _is_tagged_as_text(region, body, page.number, profile):
            continue
        if _is_heading(region, following, body, profile.heading_styles):
            region.kind = Kind.SECTION_HEADER
    if not profile.has_tagged_headings:
        _mark_plain(texts, page)
    _unmark_lettering(regions)
    regions = _with_labels_joined(regions, body)
    _mark_title(regions, body, page.number)
    _unmark_authors(regions)
    _unmark_empty_sections(regions)
    return regions


def _mark_plain(texts: list[Region], page: Page) -> None:
    """Mark the headings in the body's own type: short lines over prose.

    Each must be underlined, or be one of several that have more space above them than below.
    """
    spaced = []
    for before, region, after in zip([None, *texts], texts, texts[1:], strict=False):
        line = region.lines[0]
        is_short = len(region.lines) == 1 and len(line.words) <= th.MAX_LEAD_WORDS
        if region.kind is not Kind.TEXT or not is_short or not _PLAIN_HEADING.fullmatch(line.text):
            continue
        below = step(line, after.lines[0])
        if after.kind is not Kind.TEXT or not _wraps(after) or is_row(line) or below < 0:
            continue
        if _is_underlined(line, page):
            region.kind = Kind.SECTION_HEADER
        elif before and before.lines[-1].ends_sentence and len(after.lines) > 2:
            spaced += [region] * (step(before.lines[-1], line) > below + th.PARAGRAPH_GAP)
    for region in spaced if len(spaced) >= th.MIN_STYLE_LEADS else ():
        region.kind = Kind.SECTION_HEADER


def _is_underlined(line: StyledLine, page: Page) -> bool:
    box, reach = line.box, line.size / 2
    is_link = any(link.box.contains(box.centre) for link in page.links)
    return not is_link and any(
        max(abs(rule.left - box.left), abs(rule.right - box.right), abs(rule.top - box.bottom))
        < reach
        for rule in page.rules
    )


def _is_tagged_as_text(region: Region, body: float, page_number: int, profile: Profile) -> bool:
    """Authors who tag headings still set a title, or a whole level of them, by hand."""
    is_large = region.size >= th.TITLE_SIZE * body
    may_be_title = page_number == 1 and is_large and not profile.has_tagged_title
    is_styled = region.lines[0].style in profile.heading_styles
    return region.tagged.kind != "text" and not (may_be_title or is_styled)


def _unmark_lettering(regions: list[Region]) -> None:
    """On a page with digital headings, large text that OCR read is a logo or part of a picture."""
    headings = [region for region in regions if region.kind is Kind.SECTION_HEADER]
    scanned = [region for region in headings if region.lines[0].words[0].scanned]
    words = [word for region in regions for line in region.lines for word in line.words]
    if len(scanned) < len(headings) and 2 * sum(word.scanned for word in words) < len(words):
        for region in scanned:
            region.kind = Kind.TEXT


def _with_labels_joined(regions: list[Region], body: float) -> list[Region]:
    """Join a line such as "Chapter 2" to the heading under it."""
    joined: list[Region] = []
    for region in regions:
        label = joined[-1] if joined else None
        if (
            label
            and region.kind is Kind.SECTION_HEADER
            and label.kind in (Kind.TEXT, Kind.SECTION_HEADER)
            and _LABEL.fullmatch(label.text)
            and (label.size >= th.HEADING_SIZE * body or label.kind is Kind.SECTION_HEADER)
            and 0 < step(label.lines[0], region.lines[0]) < th.MAX_LABEL_STEP
            and not _LABEL.match(region.text.removeprefix("A "))
        ):
            lines = joined.pop().lines + region.lines
            region = replace(region, lines=lines, box=Box.around([label.box, region.box]))
        joined.append(region)
    return joined


def _mark_title(regions: list[Region], body: float, page_number: int) -> None:
    headings = [region for region in regions if region.kind is Kind.SECTION_HEADER]
    if not headings:
        return
    largest = max(headings, key=lambda heading: heading.size)
    rivals = sum(heading.size * th.TITLE_LEAD > largest.size for heading in headings)
    enough = th.TITLE_SIZE if page_number == 1 else th.LATER_TITLE_SIZE
    if rivals == 1 and largest.size >= enough * body:
        largest.kind = Kind.TITLE


def _unmark_authors(regions: list[Region]) -> None:
    """What stands between a paper's title and its abstract names people and places."""
    title = next((n for n, region in enumerate(regions) if region.kind is Kind.TITLE), None)
    abstract = next((n for n, region in enumerate(regions) if _ABSTRACT.match(region.text)), 0)
    for region in regions[title + 1 : abstract] if title is not None else ():
        if region.kind is Kind.SECTION_HEADER and region.tagged.kind != "heading":
            region.kind = Kind.TEXT


def _unmark_empty_sections(regions: list[Region]) -> None:
    """A heading heads something, unlike a list of slogans or a part's name in the contents."""

    def is_guessed(region: Region) -> bool:
        is_known = region.outline_depth is not None or region.tagged.kind == "heading"
        return region.kind is Kind.SECTION_HEADER and not is_known

    def differ(run: list[Region], region: Region) -> bool:
        if not (is_guessed(run[-1]) and is_guessed(region)):
            return True
        one, other = run[-1].lines[-1], region.lines[-1]
        if (one.bold, one.text.isupper()) != (other.bold, other.text.isupper()):
            return True
        is_resized = abs(one.size - other.size) > (th.TITLE_LEAD - 1) * one.size
        return is_resized or bool(SECTION_NUMBER.match(region.text))

    runs = split_runs(regions, differ)
    for before, run, after in zip([None, *runs], runs, [*runs[1:], None], strict=False):
        if not is_guessed(run[0]):
            continue
        if before and after and before[-1].kind is after[0].kind is Kind.CONTENTS:
            for region in run:
                region.kind = Kind.CONTENTS
        elif len(run) > th.MAX_STACKED_HEADINGS and not (after and _has_content(after[0])):
            for region in run:
                region.kind = Kind.TEXT


def _has_content(region: Region) -> bool:
    return region.kind in (Kind.TABLE, Kind.SECTION_HEADER) or _wraps(region)


def _wraps(region: Region) -> bool:
    return any(line.wraps and not marker(line) for line in region.lines[:1])


def _carries_on_list(previous: Region, region: Region) -> bool:
    if previous.kind is not Kind.TEXT:
        return False
    item, line = previous.lines[0], region.lines[0]
    alike = item.bold == line.bold and line.size < th.HEADING_SIZE * item.size
    return alike and is_number(marker(item)) and is_number(marker(line))


def _is_heading(
    region: Region, following: Region | None, body: float, styles: Container[Style | None]
) -> bool:
    lines, text = region.lines, region.text
    words = sum(len(line.words) for line in lines)
    if len(lines) > th.MAX_HEADING_LINES or words > th.MAX_HEADING_WORDS:
        return False
    sign = marker(lines[0])
    number = SECTION_NUMBER.match(text)
    if not _WORD.search(text) or (sign and sign in BULLETS) or lines[0].words[0].turn % 180:
        return False
    if is_row(StyledLine.of(lines[0].words[bool(number) :] or lines[0].words)):
        return False
    figures = sum(word.text.isdecimal() for line in lines for word in line.words)
    if _NOT_IN_HEADINGS.search(text) or DETAIL.search(text) or 2 * figures > words + 1:
        return False
    size, is_lower = region.size / body, text[0].islower() and lines[0].words[0].text.islower()
    if any(map(is_row, lines[1:])) or (is_lower and len(text) < th.MIN_LOWER_CASE_HEADING):
        return False
    goes_on = following and following.text[0].islower() and len(lines) == 1
    if goes_on and words > th.MAX_LEAD_WORDS:
        return False  # a line of a scanned paragraph that a blot has made to look large
    if size >= th.TITLE_SIZE:
        is_sentence = text[-1] in ".," and (is_lower or words > th.MAX_SLOGAN_WORDS)
        return not is_sentence and not _DATE.fullmatch(text)
    if text[-1] in ".,;" or is_lower or (_FIELD.match(text) and not number):
        return False
    if size >= th.HEADING_SIZE and not _is_byline(region, following, body):
        return True
    is_styled = all(line.style in styles for line in lines)
    has_short_form = is_styled and lines[-1].text[0] == "("
    if following is None or len(lines) > 2 + (bool(number) or has_short_form):
        return False
    if is_styled:
        heads_items = following.lines[0].wraps and following.lines[0].style not in styles
        return not sign or heads_items or _wraps(following) or not any(map(marker, following.lines))
    if size < th.MIN_HEADING_SIZE:
        return False
    if all(line.bold for line in lines):
        return ": " not in text or bool(number)
    # In plain type, only capitals or a section's number over a paragraph make a heading.
    return len(lines) == 1 and _wraps(following) and (text.isupper() or bool(number))


def _is_byline(region: Region, following: Region | None, body: float) -> bool:
    """Whether it is a centred line, not bold, above more large text: an author or a date."""
    if region.lines[0].bold or not following or not following.lines:
        return False
    indented = abs(region.box.left - following.box.left) > body
    return indented and following.size >= th.HEADING_SIZE * body
