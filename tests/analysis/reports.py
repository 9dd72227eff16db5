"""Typeset reports whose structure is known: a title, then headings, paragraphs and lists."""

import io
import random

from reportlab.lib.enums import TA_JUSTIFY, TA_LEFT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph

WIDTH, HEIGHT, MARGIN, GUTTER = 520, 700, 50, 22
TEXT = (
    "river mill stone bridge water garden market winter summer harbour village morning "
    "carries passes under beside through near old quiet narrow green small broad the and"
)


def outline(seed, sections=3):
    """Pairs of a kind (h1, h2, h3, p, ul, ol) and its text. Each item of a list is one pair."""
    chance = random.Random(seed)

    def words(least, most):
        return " ".join(chance.choices(TEXT.split(), k=chance.randint(least, most))).capitalize()

    def paragraph():
        return "p", " ".join(f"{words(7, 12)}." for _ in range(chance.randint(2, 3)))

    parts = [("h1", words(2, 3))]
    for _ in range(sections):
        parts += [("h2", words(2, 3)), paragraph()]
        if kind := chance.choice(["ul", "ol", None]):
            parts += [(kind, words(3, 12)) for _ in range(chance.randint(2, 4))]
        if chance.random() < 0.5:
            parts.append(("h3", words(2, 3)))
        parts.append(paragraph())
    return parts


def report(parts, columns=1, font="Helvetica", justified=False):
    bold = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold"}[font]
    alignment = TA_JUSTIFY if justified else TA_LEFT
    body = ParagraphStyle(
        "p", fontName=font, fontSize=11, leading=14, alignment=alignment, spaceBefore=8
    )
    item = ParagraphStyle(
        "li",
        body,
        leftIndent=22,
        bulletIndent=6,
        spaceBefore=3,
        bulletFontName=font,
        bulletFontSize=11,
    )
    styles = {"p": body, "ul": item, "ol": item}
    for kind, size in ("h1", 24), ("h2", 17), ("h3", 13.5):
        styles[kind] = ParagraphStyle(
            kind,
            fontName=bold,
            fontSize=size,
            leading=1.2 * size,
            spaceBefore=12,
            keepWithNext=True,
        )
    story, number = [], 0
    for kind, text in parts:
        number = number + 1 if kind == "ol" else 0
        bullet = {"ul": "•", "ol": f"{number}."}.get(kind)
        story.append(Paragraph(text, styles[kind], bulletText=bullet))

    width = (WIDTH - 2 * MARGIN - (columns - 1) * GUTTER) / columns
    height = HEIGHT - 2 * MARGIN - 45
    frames = [Frame(MARGIN, MARGIN + height, WIDTH - 2 * MARGIN, 40, 0, 0, 0, 0)] + [
        Frame(MARGIN + index * (width + GUTTER), MARGIN, width, height - 5, 0, 0, 0, 0)
        for index in range(columns)
    ]
    buffer = io.BytesIO()
    document = BaseDocTemplate(buffer, pagesize=(WIDTH, HEIGHT), invariant=True)
    document.addPageTemplates(
        [
            PageTemplate("first", frames, autoNextPageTemplate="later"),
            PageTemplate("later", frames[1:]),
        ]
    )
    document.build(story)
    return buffer.getvalue()
