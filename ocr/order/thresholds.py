"""The tuned numbers of reading order. A "line" as a unit is the page's median line height."""

# Splitting the page into regions
MAX_SPLITS = 40  # gutters on one page; it bounds the work on a map
MAX_DIVIDED = 6000  # fragments in all the regions of a page that are searched for divides
MAX_HEADER_ROWS, HEADER_REACH = 10, 3  # rows in a table's header, and from it to a row of numbers
MIN_OUTRUN = 3  # rows by which a divide must be longer than a gutter to replace it
MIN_TALL_CUT = 10  # rows from which a cut divides columns, and not two short blocks
MIN_SPREAD = 1.2  # width over height of a sheet that may be two facing pages
MIN_INNER_MARGIN = 0.02  # share of its width that is clear on each side of the fold
MIN_OUTER_SHARE = 0.25  # of a column's fragments must be clear of what ends its gutter
MAX_CONTINUATION_GAP = 1.5  # lines of space above text that continues such a column

# Rows
LETTERS_PER_WORD = 2  # characters that count as a word in scripts without spaces
MIN_DROP_CAP = 1.8  # lines; a single letter taller than this is a drop cap
DROP_CAP_KEPT = 0.75  # the share of that height to which its box is cut
MAX_LINE_HEIGHT = 2.5  # times the height of its middle word, unless it holds a large sign
MIN_STACK_OFFSET = 0.3  # of a fragment's height, between the middles of two stacked ones

# Raised marks and fractions
MAX_MARK, MAX_MARK_SIZE = 4, 0.8  # characters in a raised mark, and its height over its line's
MAX_MARK_RISE = 1.5  # mark heights from its bottom down to the middle of its line
MAX_FRACTION_GAP = 1.5  # lines from a fraction's bar to the operator, and to each part's middle
MAX_FRACTIONS = 50  # operators that are tried on one page

# Gaps inside a row
MIN_CHANNEL_WIDTH = 0.7  # ems; a word space this wide may be part of a narrow gutter
MAX_CHANNEL_OFFSET = 0.15  # ems between the left edges of the words that follow it
MAX_CHANNEL_STEP = 1.7  # ems from one of its rows to the next
MIN_CHANNEL_ROWS = 6  # rows that it must run through
MAX_DRAWN_STEP = 8  # characters, such as spaces, that may be drawn between two words of a line
MIN_JUMP_GAP, WIDE_JUMP_GAP = 0.55, 9.0  # ems, or points, between two words that are drawn apart
MAX_SPACE = 5.0  # lines; the widest space in justified text
MAX_MARKER_GAP = 3.0  # lines from a list marker to its item
MAX_HANGING_GAP = 2.0  # the same from a number without a stop
MAX_NEIGHBOUR_STEP = 1.7  # lines to a row that is consulted about a gap
MAX_SHARED_GAP = 0.8  # lines of space that a word space may share with that row

# Gutters
MAX_EDGES = 100  # left edges tried in one region; text has under thirty, but a map has thousands
MIN_COLUMN_WIDTH = 6.0  # lines
MIN_WIDE_FRAGMENTS = 3  # fragments of that width that a region needs to have columns
EDGE_TOLERANCE = 0.5  # lines by which the left edges within one column may differ
CLEARANCE = 0.3  # lines between a candidate gutter and the column that follows it
MIN_GUTTER, GUTTER_OVER_SPACE = 0.4, 1.5  # lines, and word spaces, that one in a line is wide
SECTION_GAP = 0.9  # lines of space across both columns that end a section
MAX_LEADING = 1.5  # lines of ordinary spacing that are allowed for on top of that
NEAR = 2.5  # lines within which a section may belong to the columns beside it
MAX_INSET_GAP = 8.0  # lines from text beside a figure down to the columns that it belongs to
MAX_LONE_ROW_GAP = 2  # lines; the same for a section of one row on one side
MIN_OVERHANG = 1.5  # lines by which a column must outrun the other to take in such a section
FULL_LINE = 0.7  # the share of a column's width that a line of prose fills
LONG_LINE = 4  # words that make a line prose even if its sentence ends there
MIN_FLOW_SHARE, MIN_FLOW_LINES = 0.4, 3  # lines whose sentence continues on the next
HEADING_SIZE = 1.12  # times the body's font size
SAME_SIZE = 1.03  # the ratio of two font sizes that are the same
MIN_PAIRED_ROWS = 1.5  # fragments next to the gutter for each row of a table
MIN_CELL_ROWS = 0.7  # the share of a table's rows that have a short cell
MAX_CELL_HEIGHT = 1.45  # lines; taller text is a heading
ALIGNED = 0.25  # lines within which two edges or middles count as aligned
MIN_SIDEBAR_ROWS = 4  # consecutive rows that make a sidebar even if aligned with the prose

# Captions
MAX_FIGURES = 20  # on a page; more make a catalogue or a table of icons, read across
MAX_CAPTION_ROWS = 8  # rows in one caption
MAX_CAPTION_GAP, MAX_CAPTION_LEADING = 2.0, 0.8  # lines of space above it, and within it
MAX_CAPTION_OVERHANG = 1.0  # lines by which it may be wider than its figure on each side
BESIDE_CAPTION = 1.5  # lines up or down within which body text is beside a caption
MIN_WRAP_OVERLAP, WRAP_REACH = 2, 3  # lines that wrapping text reaches across and above a figure

# Addresses, footers and labelled boxes
MAX_PITCH_SPREAD = 1.1  # the ratio of the largest to the smallest line pitch in one block
MIN_PITCH_RATIO, MAX_PITCH_RATIO = 1.15, 1.8  # between the line pitches of two separate blocks
MAX_ADDRESS_ROWS = 8  # rows in a postal address
MIN_ENTRIES = 4  # entries after blank lines, in each of two lists side by side
MAX_FOOTER_ROWS, MAX_FOOTER_CELLS = 8, 8  # rows in a footer, and fragments in each row
MAX_FOOTER_LEADING = 0.7  # lines of space between its rows
MAX_LABEL_SIZE = 0.88  # times the font size of the value under the label
MAX_LABEL_WORDS = 6  # words in one label

# Unrelated blocks side by side
MAX_DIVIDES = 12  # gaps tried in one region
MAX_PANEL_ROWS = 80  # rows in two such blocks together
BLOCK_GAP = 1.2  # lines of space across both sides that end them, unless a frame goes on
RULE_REACH = 2.5  # lines by which a rule starts before the second block, if it crosses the gap
FRAME_REACH = 3.0  # lines from the second block to the side of a frame in the gap
SAME_WALL = 3.0  # points within which two strokes are one side of a frame
MIN_WORDED_LINES = 0.6  # the share of a block's lines that start with words
SAME_BASELINE, SAME_SCANNED_BASELINE = 0.08, 0.2  # lines within which two are in one row
FAR_APART = 6.0  # lines between blocks, for which two lines out of step are enough
MIN_DRIFTING_LINES = 3  # lines out of step that closer blocks need
MIN_LABELS, MIN_SHORT_LABELS = 3, 0.75  # labels in a column, and the share that must be short
MAX_LABEL_WIDTH = 10  # lines
MIN_CONTENTS = 6  # entries in each column of a table of contents
MIN_LIST_SHARE = 0.5  # a list has a marker on more than this share of its lines
MAX_ITEM_GAP = 0.7  # line heights between its lines; the rows of a table are further apart
MIN_CARD_HEAD, MAX_CARD_ROWS = 1.5, 8  # size of a key figure over its caption's, and their rows
MAX_CARD_GAP = 1.5  # heights of the taller one, between two lines of such a card
MIN_CARD_SHARE = 0.6  # share of the blocks in a row that must be cards
MAX_RIVER_ROWS, MAX_RIVER_WIDTH = 3, 1.5  # rows, and lines of width, of spaces that line up
MAX_JUDGED_FRAGMENTS = 1000  # in a region; more make a map or a large table
MIN_WALL, MAX_WALLS = 1.5, 200  # lines that a dividing rule is tall, and such rules that are tried
MAX_RUN_GAP = 4.0  # lines of space within text that is drawn in one go
MAX_PICTURED = 2.0  # fragments from OCR for each digital one, up to which they are pictures' labels
MIN_PAIRED_LINES = 0.7  # the share of a block's lines that have a partner, if they make rows
MIN_BLOCK_FLOW = 0.3  # the share of a block's lines whose sentence continues, if it is prose
MAX_LINE_PARTS = 2.0  # fragments in each line of a block, on average; more are cells
MAX_STACK_GAP, STACK_REACH = (
    0.6,
    2,
)  # lines of space, and rows, between two lines of a block
MAX_SIDE_LABEL = 2  # lines of a label such as "Section 3" in its own box beside prose
WIDE_DIVIDE = 12.0  # lines between two blocks, beyond which a text is not the value of a label
TABLE_ROW_GAP = 2.0  # lines of space up to which a row with the same gap is in the same table

# Line numbers, and rules that are typed as a column of signs
MIN_LINE_NUMBERS, MIN_SPARSE_NUMBERS = 8, 3  # numbers on every line, and on every fifth
MIN_PLEADING_LINES = 20  # numbers that need no prose beside them if some lines are empty
MIN_EVEN_RISES = 0.7  # share of the numbers that rise evenly; OCR misses some
MAX_NUMBERED_PITCH = 3.5  # ems of the numbers' type from line to line
MAX_LINES_A_NUMBER = 2.2  # lines of text for each counted line, as in two columns
MIN_RUN_ON_SHARE = 0.25  # share of the numbered lines that continue a sentence
MAX_NUMBERED_ROWS = 0.3  # share of the numbered lines that may look like rows of a table or form
MAX_RULED_NUMBERS = 0.3  # rules through the column for each number; more make it a table's
MAX_RULE_SIGNS = 100  # of one kind on a page; more draw a table
MIN_RULE_SIGNS, MAX_SIGN_GAP = 4, 1.5  # signs in such a rule, and ems of space between them
MIN_TABS, MAX_TAB_LABEL = 6, 3  # tabs in a thumb index, and characters on each
MIN_TAB_PITCH = 2.5  # ems from one tab to the next
