"""The tuned numbers of the table finder. An em is the type size of the text concerned."""

# Rulings and frames.
SNAP = 2.0  # points between parallel strokes that count as one line
JOIN_TOLERANCE = 3.0  # points by which a stroke may stop short of the one that it meets
MIN_RULING = 5.0  # points; shorter lines are ignored
MAX_PADDING = 9.0  # points between a cell's edge and its text
MIN_CELL = 5.5  # points; lines that are closer are a double rule
MAX_ICON = 50.0  # points on each side of a drawing whose strokes are never a table's rules
MAX_CELL_SHADE = (
    0.2  # share of the page; a larger shade is a background, whose edges divide nothing
)
MAX_SPACER = 4.5  # ems between two frames that are parts of the same rows
MAX_UNDIVIDED_ROWS = 3  # rows without columns inside one ruled table
FRAGMENT_RULES = 4  # horizontal rules, at most, in a frame that may be part of an unruled table
FRAGMENT_LINES = 5  # text lines, at most, in such a frame
OVERLAP_TOLERANCE = 3  # points by which two tables may overlap
MIN_SIDEWAYS_WORDS = 12  # turned words on a page, before it is searched sideways
SIDEWAYS_SHARE = 0.8  # share of a sideways table's words that must be turned

# Phrases and text lines.
MIN_GUTTER = 0.45  # ems; a narrower gap never separates two words
MAX_SPACE = 0.75  # ems; a wider gap separates cells, unless it is a typewriter's space
MAX_TYPEWRITER_SPACE = 1.2  # ems; a wider gap separates cells in any type
SCAN_LETTER_GAP, LETTER_GAP = 1.7, 1.25  # letter widths in a typewriter's space
MIN_SPACE = 0.2  # ems; a narrower space is no measure for the line's other gaps
MIN_JUSTIFIED_WORDS = 4  # words in a justified line
MAX_STRETCHED_SPACE = 3  # ems, in a justified line
SCAN_EVEN_GAPS, EVEN_GAPS = 0.4, 0.1  # ems by which justified spaces differ
CHECKBOX_GAP, BULLET_GAP = 1.2, 3  # ems from the sign to its text
SUFFIX_GAP = 1.5  # ems from an amount to a sign that ends it
CLOSE_SUFFIX = 0.5  # ems; so close a sign ends it even from a cell of its own
TOUCHING = 0.15  # ems; closer phrases are merged
SAME_LINE = 0.42  # ems between the middles of phrases on one text line
OFFSET_LABEL = 0.6  # the same for a label and its numbers, if no other line is near
LEADER_GAP = 1.6  # ems between the dots of a widely spaced leader
HANGING_SIGN = 1.5  # ems by which a large bracket may stand over the formula that it encloses
MIN_LEADER = 4  # dots; up to three stand for a missing value

# Prose beside a table.
MIN_PROSE_WORDS = 6  # words in a line of prose
MIN_PROSE_LINES = 4  # such lines that start in lower case, in a column of prose
MIN_NARROW_LINES = 8  # the same for shorter lines, which must also be half of all in the column

# Unruled candidates.
MAX_ROW_GAP = 3.6  # ems between the rows of one table
MAX_RECORD_GAP = 10  # ems; the same for rows of numbers in which every phrase is aligned
MAX_SECTION_GAP = 5.5  # ems above a further section of a table of numbers
BLANK_LINE = 0.9  # ems; after a wider gap, a row has to align well to belong
WIDER_ROW_GAP = 1.3  # times the usual gap between rows, which has the same effect
WELL_ALIGNED = 0.6  # share of such a row's phrases that must align
HEADER_GAP = 1.0  # ems that are always allowed between lines of headings
HEADER_SPACING = 1.2  # times the gap between the first rows, which is allowed too
CAPTION_REACH = 14  # ems from a part of a figure down to its caption
CELLS_A_MISFIT = 20  # the fewest in a table that is captioned as a figure
MAX_HEADER_GAP = 2.5  # ems from the first row up to the headings
MAX_WRAP_GAP = 0.5  # ems above a wrapped line of the last row
STRAY_DISTANCE = 4.0  # ems to the right of a table, beyond which lone text is not a cell
TITLE_SIZE = 1.12  # times the rows' type size; a larger bold line ends the table
PLAIN_TITLE_SIZE = 1.2  # the same for a digital line that is not bold
TITLE_GAP = 1.5  # ems more than the usual gap, above the title of another table of words
PROSE_SPAN = 0.75  # share of the table's width that a line of prose covers, which ends the table
PROSE_SPAN_WORDS = 5  # words that such a line must exceed
MAX_LONE_LINES = 8  # section headings or wrapped lines between two full rows
HEADER_SEARCH_LINES = 8  # lines above the first row that may be headings
FLUSH = 0.3  # ems within which the right edges of amounts are aligned
TABLE_GAP = 2.5  # ems between two tables that stand side by side
TABLE_GAP_RATIO = 1.5  # times their widest gutter, for the same gap
ENOUGH_LABELS = 4  # labelled rows that show a table, whatever stands under it
RULED_SHARE = 0.6  # share of such a table's width that its own rule covers

# Candidates between horizontal rules.
MIN_STACK_WIDTH = 50  # points; the shortest rule that may enclose a table
MAX_RULE_BREAK = 8.0  # points between the pieces of a rule that is drawn column by column
MAX_RULE_GAP = 2.0  # ems from such a rule to the nearest row

# Scores of competing grids.
FIT, WEAK_FIT = 1.0, 0.4  # for a cell like the others in its column, and a tolerable exception
MISFIT = -1.0  # for a cell that speaks against the grid
EMPTY_CELL = -0.15  # for an empty cell in a row that has several filled ones
LEVEL_CELLS = 0.2  # ems within which two cells of a digital row are level
CUT_BLOCK = -2.0  # for each block of text that goes on above or below the grid
RULED_BONUS = 1.0  # for a grid whose dividers are drawn
TABLE_COST = 2.0  # lost for each table, so that one is preferred to its two halves
MIN_SCORE = 0.1  # what any table that passes the filters is worth, against no table
MIN_MEAN_SCORE = 0.45  # for each cell that shares its row, below which a grid is no table
BLOCK_PITCH = 1.5  # ems at most between the middles of two lines of such a block
LARGE_TYPE = 1.45  # times the rows' type size; larger text is a title
MIXED_TYPE = 2.0  # times the usual size in a cell; a larger word does not belong with the rest
MAX_GAPS_IN_CELL = 4  # wide gaps between its words, from which a cell has a layout of its own
MAX_PRICE = 16  # characters in a price with its currency and tax code
SMALL_PRINT = 8.5  # points; smaller text at the top of a blank box is a form's label
LONG_HEADING = 16  # words; a longer cell is seldom the heading of a column
MAX_SECTION_WORDS = 14  # words in the heading of a group of rows

# Cuts and extensions.
BUDGET, BUDGET_A_PHRASE = 8000, 3  # phrases or cells built on a page, after which both stop
MAX_CUTS = 3  # times that a candidate is divided, and then its parts
MIN_FORM_FIELDS = 6  # interactive fields or checkboxes that make a page a form
MIN_FORM_ROWS = 3  # rows of labelled boxes that do so
VALUE_SIZE = 1.2  # times the size of its label, from which the text in such a box is its value
VALUE_REACH = 4.5  # ems of the label within which the value starts, to the right or below
MAX_FORM_MISFITS = 0.04  # share of the cells of a table on a form
SPAN_ON_FORM = 0.33  # misfits that a merged cell counts for there
MIN_PART_SCORE = 3.0  # of a table that is cut out of a larger candidate
MAX_HEADING_LINES = 3  # text lines that are tried as the header, under lines that are none
MAX_EXTENSION_LINES = 4  # text lines that are added at a time
EXTENSION_REACH = 12  # ems from a table within which they are looked for
MIN_GAIN = 1.0  # by which an extension must raise the score
GAIN_A_MISFIT = 3.0  # the same, for each misfit that it adds

# Rows, headers and cells.
TEXT_MARGIN = 2.0  # points around the text of a table without a border
LONG_RULE = 0.5  # share of the table's width; a shorter rule only underlines a heading or a sum
INTERLEAVED = 0.8  # ems between the middles of lines; a closer one is a cell centred beside another
MAX_WRAP_PITCH = 1.9  # ems between the middles of wrapped lines
WRAP_PITCH_RATIO = 0.87  # share of the row pitch below which a line is wrapped
MAX_MULTIROW_BANDS = 0.25  # share of bands with several rows, if every row is ruled
MIN_DRAWN_ROWS = 2  # rows of several lines that show a PDF to draw one cell at a time
STYLE_SHARE = 0.6  # share of rows that sets the table's style
KEYED_LINES = 0.75  # share of the lines that start in the first column, if every row does
MAX_HEADER_LINES = 12  # text lines in a header
ROW_PITCH_RATIO = 0.85  # share of the row pitch from a header's last line to an unruled first row
MIN_ROW_PITCH = 1.4  # ems for the same distance
UNDERLINED = 0.4  # share of a column's width that a heading's underline covers
HEADING_ALIGNED = 0.25  # ems within which a heading is aligned with the text under it
HEADING_CENTRED = 1.2  # ems from the middle of the columns that a heading spans
CENTRED_LABEL = 0.7  # rows from the middle of many that a label spans; for a heading, ems
SAME_HEIGHT = 0.125  # ems within which two phrases are exactly side by side
FLUSH_WORD = 0.125  # ems within which a word is aligned with its column's edge
SAME_TAB_STOP = 0.15  # points within which two words were set at the same position
EXTRA_GAP = 0.2  # ems more than a space, at which a phrase across two columns is cut
ENTRY_GAP = 1.5  # ems between separate entries in one ruled cell
MIN_CONFIDENCE, FILL_CONFIDENCE = 0.5, 0.4  # of an unruled table, and what a full grid adds
MAX_SLIPPED_ROWS = 0.3  # share of a scanned table's rows whose numbers may be out of line
SLIPPED_CONFIDENCE = 0.5  # at most, for each number in a table with more
RULED_CONFIDENCE = 0.99  # of a table in which every divider is drawn
SURE_FIT = 0.8  # mean score of the cells, below which the confidence falls in proportion
MIN_CERTAINTY = 0.4  # share of the confidence that is left at least
SURE_SCORE = 8.0  # of an unruled table, below which the confidence falls in proportion too
FEW_CELLS = 0.6  # share of the confidence that this leaves at least
IN_FORM = 0.7  # the same for a table of words that is what remains of a form or a diagram
INCOMPLETE = 0.7  # share that is left if text inside the table is in none of its cells

# Filters. A table's fill is the share of its cells that are not empty.
MIN_FILL = 0.35  # fill of any table without a complete header
BACKGROUND_WORDS = 0.7  # share of the page's words; a figure with more is the paper in a photo
FIGURE_FILL, FIGURE_CELLS = 0.75, 12  # the same for an unruled table
DENSE_FILL = 0.7  # fill from which a table is dense, unlike a chart
MIN_DENSE_ROWS, MIN_SPARSE_ROWS = 3, 5  # rows of numbers without a header
MIN_RECORD_ROWS = 4  # rows that a table of words needs if it has no header
MIN_HEADED_COLUMNS = 4  # columns from which a rule under their headings shows such a table
MIN_CODED_ROWS = 6  # the same if it has only a column of codes and one of words
MAX_TERM = 30  # characters at the left of a table of two columns of words
MIN_BLANK_ROWS = 3  # empty ruled rows that show a table under any headings
RECORD_FILL = 0.8  # fill that such a table needs
NUMERIC_COLUMN = 0.6  # share of values that makes a column numeric
REGULAR_ROW = 0.55  # share of the columns that most rows of a table of words fill
MAX_MATRIX_TEXTS = 0.4  # distinct texts for each cell, in a table that repeats a few answers
MIN_USED_COLUMNS = 0.6  # share of a ruled table's columns with any text
LIST_MARKERS = 0.7  # share of a column's cells that are markers in a list
BROKEN_CELLS = 0.3  # share of cells with a lone bracket or a leading operator, in a formula
PARTED_ROWS = 0.75  # share of the rows whose cells are in different zones, in lists side by side
MIN_LIST_ROWS = 8  # rows from which the drawing order alone shows such lists
FIXED_WIDTH = 1.25  # ratio of the widest to the narrowest letters, word by word, in a listing
NOISE_CONFIDENCE = 0.7  # OCR confidence below which a short word may be noise
MAX_NOISE = 0.15  # share of a table's words that may be noise
ALIGNED_CELL = 0.6  # ems within which a cell is aligned with one above it
HANGING_SUFFIX = 1.0  # the same for a number, whose bracket or percent sign may hang out
MAX_PROSE_VALUES = 0.2  # share of values above which cells are not prose
WORDY_CELL = 5  # words in a cell that may be prose
LABEL_SIZE = 0.92  # times the size of the row below; a smaller row is a form's labels
MIN_BLANK_BOX = 3.0  # ems of width in an empty box that is to be filled in
LABEL_ROWS = 0.4  # share of the rows that are labels in a form
MIN_ADDRESS_DIGITS, MAX_ADDRESS_DIGITS = 0.2, 0.8  # share of lines with a digit
MAX_PANEL_STUB = 10  # mean words in the first column of a ruled grid without header or numbers
MAX_ADDRESS_LINES = 7  # lines in an address
DISTINCT_VALUES = 0.8  # share of distinct cells below which a column repeats values
LENGTH_CONTRAST = 2.5  # ratio of mean text lengths in columns of different kinds
CHART_LABELS = 0.7  # share of the rows; a column with fewer cells may be a chart's labels
EVEN_TICKS = 0.6  # share of an axis's numbers that are one equal step apart
MIN_BARS = 4  # bars that show a chart by being in proportion to their numbers
BAR_NUMBERS = 0.4  # share of a candidate's numbers that must label such bars
BAR_SCALE = 0.08  # share by which a bar's length may differ from its rounded number
BAR_SPREAD = 1.3  # times the shortest bar, which the longest must exceed
BAR_LABEL_GAP = 1.5  # ems from the end of a bar to its number
MAX_BAR_PAIRS = 20_000  # shades times numbers; a candidate with more is too large for a chart
MIN_AXIS_LABELS = 4  # numbers at the ends of a chart's grid lines
CLUTTER_REACH = 20.0  # points around a candidate in which the loose ends of rules count
MAX_CLUTTER = 0.14  # such ends for each filled cell
MAX_HEADED_CLUTTER = 0.75  # the same for a table with prices, or a distinct header and regular rows
SCAN_CLUTTER = 1.8  # times as many on a scan, whose rules have gaps
CLUTTER_DOUBT = 0.4  # share of the confidence that is lost at that limit
AXIS_LABEL_GAP = 3.0  # ems from such a number to its line, and from the chart to the labels below
MAX_HEADING_WORDS = 40  # words in one cell of a header
MAX_CROSSING, MAX_EMPTY = 0.08, 0.35  # shares of the cells of a table between horizontal rules
FIELD_CELLS = 0.3  # share of cells with a colon that makes a form
MISREAD_PAGES = 0.05  # share of the page numbers in a list of contents that may be out of order
PAGE_NUMBERS = 0.8  # share of the last column, in a list of contents
MIN_INDEX_TERMS = 5  # terms in alphabetical order, in an index
SORTED_TERMS = 0.65  # share of its terms that follow the one above; subentries start again

# Tables over several pages.
PAGE_MARGIN = 0.1  # share of the page's height that holds running heads and footers
FULL_PAGE = 0.7  # share of the page's height; a table that ends lower may have run out of space
MAX_NOTES = 4  # lines under a table that continues
SENTENCE_WORDS = 8  # lower-case words in a line, which a running head seldom has
SAME_HEADING = 0.85  # similarity from 0 to 1, which allows for misread letters
HEADING_SIZE = 1.25  # times the table's type size, from which a line is a heading
