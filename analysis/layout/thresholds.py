"""The tuned numbers of layout analysis. An em is the type size of the text concerned."""

# Lines and figures.
BOLD_SHARE = 0.7  # share of a line's characters that makes the line bold
MIN_MEASURED_LENGTH = 20  # characters that a line needs for its mean letter width to count
SAME_WIDTH = 0.1  # share by which a scanned line's letter width may differ from the body text's
MIN_BODY_WORDS = 30  # words outside tables that are enough to show the body size
BACKGROUND_AREA = 0.6  # share of the page above which a picture with text on it is a background
MAX_FIGURE_WORDS = 6  # words in one line of a figure's labels
MAX_FIGURE_TEXT = 1.3  # times HEADING_SIZE; larger text is not a figure's label

# Headings.
HEADING_SIZE = 1.13  # times the body size, from which size alone suggests a heading
TITLE_SIZE, LATER_TITLE_SIZE = 1.25, 1.9  # times the body size, on page 1 and later pages
MIN_HEADING_SIZE = 0.9  # times the body size, for a bold or numbered heading
TITLE_LEAD = 1.08  # times the size of every other heading, which a title must reach
MAX_HEADING_LINES, MAX_HEADING_WORDS = 3, 20  # in one heading

# Lists.
MARKER_GAP = 0.6  # ems after a list marker, which is more than a space
SAME_INDENT = 0.7  # ems within which two list items are at one depth

# Running heads and footers.
MARGIN = 0.065  # share of the page's height in which any text that is not bold is a running head
MAX_MARGIN = 0.14  # share of the height in which small or numbered text is one
MAX_MARGIN_ROWS = 3  # rows of text in a margin
MARGIN_ROW_HEIGHT = 1.4  # ems for each of those rows
MARGIN_GAP = 0.8  # ems of space between a margin's text and the body
MAX_MARGIN_SIZE, SMALL_MARGIN_SIZE = 1.15, 0.92  # times the body size

# Paragraphs.
DEFAULT_PITCH = 1.25  # ems from one baseline to the next, where the page gives no measure
MIN_PITCH = 0.8  # ems; closer lines are not measured
MAX_PITCH = 2.5  # ems; this allows for double spacing
MAX_GUESSED_PITCH = 1.7  # ems, on a page where no sentence continues over two lines
MIN_LINE_STEP = 0.4  # ems by which a paragraph's next line is lower
PARAGRAPH_GAP = 0.3  # ems beyond the page's pitch that separate paragraphs
OTHER_SIZE = 1.12  # ratio of type sizes that separates paragraphs
SCAN_SIZE_NOISE = 0.4  # added to that ratio for a scanned sentence that continues
INDENT = 0.7  # ems that count as an indent
MAX_INDENT = 6  # ems for a paragraph's first line
FULL_LINE_SLACK = 1.5  # ems left over, beyond the next word, in a line that is still full
MIN_PROSE_WIDTH = 16  # ems; a wider line is prose
SHORT_LINE_WORDS = 4  # words; a line with more is prose, and not part of an address
STYLE_CHANGE_WORDS = 5  # words after which bold may change within a paragraph
OPENING_LINE_WORDS = 7  # words; a longer line after a full stop starts a paragraph
ROW_GAP = 1.5  # times MAX_JUSTIFIED_GAP; a wider gap makes a line a row of a form
CONTEXT_LINES = 4  # lines above and below that show how wide the column is
FULL_LINE = 0.85  # share of a paragraph's width that its last line fills if it was cut short
