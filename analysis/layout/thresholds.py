"""The tuned numbers of layout analysis. An em is the type size of the text concerned."""

# Lines and figures.
BOLD_SHARE = 0.7  # share of a line's characters that makes the line bold
MIN_MEASURED_LENGTH = 20  # characters that a line needs for its mean letter width to count
SAME_WIDTH = 0.1  # share by which a scanned line's letter width may differ from the body text's
MIN_BODY_WORDS = 30  # words outside tables that are enough to show the body size
MIN_BODY_SHARE = 0.25  # share of those words from which a larger size is the body's, over notes
BACKGROUND_AREA = 0.6  # share of the page above which a picture with text on it is a background
MIN_FIGURE_SIDE = 40  # points; a smaller picture is an icon or an ornament
MAX_FIGURE_WORDS = 6  # words in one line of a figure's labels
MAX_FIGURE_TEXT = 1.3  # times HEADING_SIZE; larger text is not a figure's label
MAX_LABEL_SEARCH = 3000  # regions times captions on a page; more make a catalogue
LABEL_CLEARANCE = 0.5  # ems by which other text may reach in between a label and its caption

# Headings.
HEADING_SIZE = 1.13  # times the body size, from which size alone suggests a heading
TITLE_SIZE, LATER_TITLE_SIZE = 1.25, 1.9  # times the body size, on page 1 and later pages
MIN_HEADING_SIZE = 0.9  # times the body size, for a bold or numbered heading
TITLE_LEAD = 1.08  # times the size of every other heading, which a title must reach
MAX_HEADING_LINES, MAX_HEADING_WORDS = 3, 20  # in one heading
MAX_SLOGAN_WORDS = 12  # words in a large heading that ends in a full stop
MIN_LOWER_CASE_HEADING = 4  # characters; a shorter text in lower case is a unit or a symbol
MAX_STACKED_HEADINGS = 2  # headings of one size in a row, with no text between them
MIN_TAGGED_HEADINGS = 2  # in a document, to show that its author tags them
MAX_LABEL_STEP = 5  # ems from "Chapter 2" down to the chapter's name
PART_SIZE = 1.25  # times a numbered section's size, for an unnumbered heading to be its parent
SAME_SIZE, SAME_SCANNED_SIZE = 1.06, 1.15  # ratio of sizes within one level of headings

# The styles that a document uses for headings. A "lead" is a short line over prose in other type.
MIN_STYLE_LEADS = 2  # leads in one style
MIN_LEAD_SHARE = 0.3  # share of all the lines in that style
MAX_LEAD_WORDS, MAX_LEAD_GAP = 10, 1.5  # words in a lead, and ems of space under it
MIN_STYLED_HEADING_SIZE = 0.8  # times the body size

# Code.
MIN_WIDTH_SAMPLES, MAX_WIDTH_SAMPLES = 4, 60  # different words that show a font's letter widths
MAX_CODE_SPREAD = 1.15  # ratio of mean letter widths among the words of a fixed-width font
MAX_CAPITALS_SPREAD = 1.01  # the same where the words are in capitals
MIN_CODE_WIDTH = 0.45  # ems for a letter of such a font
TYPEWRITTEN_SHARE = 0.85  # share of a document's words above which that font is just its type
MAX_OTHER_IN_CODE = 0.1  # letters in other fonts for each one in the code font, in a line of code
MIN_BRACES = 2  # lines that end in a brace, in a listing that is not in such a font
MAX_UNMARKED_LINES = 2  # lines in a row of such a listing that do not look like code
MAX_CODE_STEP = 5  # ems from one line of a listing to the next, which allows for blank lines
CODE_SPACE_ROUNDING = 0.3  # letter widths by which a gap may fall short of a space
MAX_CODE_SPACES = 200  # spaces in a row

# Contents, footnotes and formulas.
MIN_CONTENTS_GAP = 2  # ems before a page number that has no leader
MIN_CONTENTS_ENTRIES = 5  # different page numbers that such a table of contents needs
MIN_WRAPPED_ENTRY = 0.65  # share of an entry's width that its first line fills if it wraps
FOOTNOTE_SIZE = 0.93  # times the body size
MAX_FOOTNOTE_SEARCH = 200  # paragraphs on a page; more make a map or a catalogue
MAX_SEPARATOR = 0.7  # share of a footnote's width that the rule over it reaches
FORMULA_GAP, MAX_FORMULA_LINES = 0.5, 8  # ems between the parts of a formula, and lines in each
MAX_FORMULA_LETTERS = 0.25  # share of a formula's characters that are in words

# Lists.
MARKER_GAP = 0.6  # ems after a list marker, which is more than a space
MAX_DINGBAT_GAP, MIN_DINGBAT_SIZE = 2.5, 0.75  # ems after a letter that is a bullet, and its size
SAME_INDENT = 0.7  # ems within which two list items are at one depth

# Running heads and footers.
MARGIN = 0.065  # share of the page's height in which any text that is not bold is a running head
MAX_MARGIN = 0.14  # share of the height in which small or numbered text is one
MAX_MARGIN_ROWS = 3  # rows of text in a margin
MARGIN_ROW_HEIGHT = 1.4  # ems for each of those rows
MARGIN_GAP = 0.8  # ems of space between a margin's text and the body
MAX_MARGIN_SIZE, SMALL_MARGIN_SIZE = 1.15, 0.92  # times the body size
MAX_REPEAT_MARGIN, MAX_SIDE_MARGIN = 0.18, 0.12  # shares of the page in which repeats are sought
MAX_REPEAT_SIZE = 1.35  # times the body size; a larger text that repeats is a slide's title
MAX_OFF_CENTRE = 0.05  # share of the width by which a page number may miss the middle
REPEAT_WINDOW = 4  # earlier pages that each is compared with
REPEAT_DRIFT, REPEAT_SIZE = 1.0, 1.2  # ems by which a repeat may move, and the ratio of its sizes
MAX_MARGIN_SPACE = 3.0  # ems between the parts of a row in a margin that are written together
RECENT_HEADINGS = 60  # earlier headings that a running head may name
REPEAT_GAP = 0.5  # ems of space between repeated text and the body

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
OPEN_LINE_WORDS = 12  # words; a longer line without a full stop is likely to go on
ROW_GAP = 1.5  # times MAX_JUSTIFIED_GAP; a wider gap makes a line a row of a form
CONTEXT_LINES = 4  # lines above and below that show how wide the column is
FULL_LINE = 0.85  # share of a paragraph's width that its last line fills if it was cut short
MAX_INTERRUPTION = 2  # pages from a paragraph to its continuation
MAX_ASIDES = 4  # headings and paragraphs in other type between the two
MAX_JOINED_LINES = 500  # lines after which a paragraph is no longer continued

# Ruled boxes.
BOX_BORDER = 3.0  # points around a table in which a rule is still its own
MIN_BOX_SIDE = 14.0  # points; a smaller box holds one line at most
MAX_BOX_GROUPS = 40  # on a page; more make a diagram
MIN_BOX_PROSE = 3  # words in each line of a box that holds sentences
MAX_BOX_LINES = 2  # lines that two boxes with fewer words may share, without making rows
MIN_BOX_GAP = 0.35  # ems between the texts of two boxes
MIN_BOX_WORDS = 0.3  # share of the words that are letters alone; a chart's grid has fewer
