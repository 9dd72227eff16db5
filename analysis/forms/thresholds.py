"""The tuned numbers of the form field finder. An em is the type size of the text concerned."""

# Segments and labels.
OTHER_SIZE = 1.25  # ratio of type sizes that separates a label from its value
MAX_SPACE = 0.55  # ems; a wider gap may separate a label from its value
CLEAR_GAP_RATIO = 1.8  # times the narrowest gap, which that gap must also exceed
PROSE_GAP = 0.8  # line heights of space, at most, between two lines of one sentence
PROSE_WIDTH = 0.8  # share of the second line's width that the first must reach
UNDERLINE_SLACK = 0.8  # ems by which a line to write on is longer than an underline
MAX_VALUE_WORDS = 4  # words in a value that follows its label without a colon
MAX_LABEL_WORDS = 6  # words in a label
TYPED_SPACE = 1.3  # ems; a typewriter's space after a full stop or a comma may be this wide
TAB = 8  # ems after a key within which words before the next key may be its value
ROOMY_BLANK = 2.5  # ems by which a line is longer than its text, if it was drawn to be filled in
ENTRY_INDENT = 4  # ems of the label by which an entry under it may start further right
MIN_PROMPT_LENGTH = 3  # characters in a key that only its layout shows to be one
SENTENCE_WORDS = 6  # words from which a line may be a sentence
ALIGNED = 0.8  # ems within which two edges or centres are aligned
SAME_ROW = 0.3  # share of the lower height that boxes in one row have in common

# Rules and boxes.
MAX_BOX_HEIGHT = 8  # line heights from a text to the top or bottom of its box
MAX_FILLED_BOX_HEIGHT = 16  # the same for a box that holds only a label and its entry
MAX_COLUMN_HEIGHT = 40  # the same for a box in which values wrap
SCANNED_LABEL_SIZE = 0.8  # times the size of its entry, at most, where sizes are only estimates
MAX_BOX_LABEL = 5  # segments in the label of a box
BLANK_REACH = 8  # line heights from a label to the place for its value
BLANK_GAP = 1.5  # ems from a label to a line that is plainly its own
MAX_DOT = 5  # points; a smaller drawing is a bullet, not a rule
RULE_CLEARANCE = 0.1  # line heights below a text's middle, above which a rule strikes it out
DOUBLE_RULE = 4  # points; closer vertical rules count as one
RULE_BREAK = 20  # points; on a scan, the border of a box goes on after a shorter gap
RULE_BELOW, RULE_ABOVE = 1.1, 1.3  # line heights from a text's middle to its rule
BLANK_DROP = 0.6  # line heights by which a blank may lie below its label
MIN_DIVIDER = 1.2  # line heights; a shorter vertical rule does not separate two texts
MARK_BELOW = 2  # line heights from a label down to its checkbox
DIVIDER_GAP = 0.3  # line heights; no rule or checkbox is looked for in a narrower gap
MAX_SQUARE, SQUARE_GAP = 2.8, 1.2  # line heights: the side of a square to tick; from it to its text

# The conventions of a page.
CLEAR_PAIR, MIN_CLEAR_PAIRS = 1.7, 3  # score of the pairs that they are learnt from; how many
DISTINCT_SIZE = 1.15  # ratio between the sizes of keys and values from which size tells them apart
CLEAR_STYLE = 1.0  # log-odds from which a type style is that of keys, or of values
COLUMN_REACH, MIN_COLUMN_PAIRS = 12, 2  # ems to other pairs in the same columns; how many

# Tables.
SAMPLE = 200  # cells that are enough to judge a table by
LABEL_COLUMN = 0.6  # share of a column's cells that read as labels in a form
NUMERIC_CELLS = 0.45  # share of numeric cells from which a table's words are items, not labels
MAX_KEY_CELLS = 0.25  # share of cells that may look like keys in a table of data

# Lists of pairs.
MIN_LIST_ROWS = 3  # rows in a list
MIN_CONTENTS_ROWS = 6  # rows of rising numbers from which they are surely those of pages
MAX_LISTED_WORDS = 8  # words in one of its labels
LIST_GAP = 3.2  # ems between its rows, at most
WRAPPED_ROW = 0.55  # share of the usual step between its rows, below which a row goes on
RAGGED_EDGE = 2.5  # ems by which the right edges of its values may differ
LABELS_IN_LIST = 0.55  # share of its rows that start with a label's wording

# Checkboxes and interactive fields.
LABEL_DISTANCE, QUESTION_DISTANCE = 3.0, 30  # ems from a checkbox, at most
LABEL_AFTER_BIAS = 0.4  # ems by which a label before its box must be closer than one after
MAX_ANSWER_COLUMN = 4  # heights of a mark in the width of a column that is headed "Yes" or "No"
MAX_NUMBER_LABEL = 9  # characters in a label without letters, such as a rating or a range
QUESTION_ABOVE = 1.8  # line heights from options up to their question
STATEMENT_GAP = 0.8  # ems above a sentence that is not one more option
LABEL_WRAP_GAP = 0.5  # ems between the lines of a checkbox's label
TYPED_CONFIDENCE, CROSS_CONFIDENCE = 0.9, 0.7  # of a typed [X], and of a lone X
EITHER_SIDE = 0.6  # scales the confidence of a lone X that has an option on each side
UNLABELLED_CONFIDENCE, LABELLED_CONFIDENCE = 0.5, 0.95  # of a checkbox's field
WIDGET_BEFORE, WIDGET_ABOVE = 25, 1.2  # ems and lines from a label to its field, at most
LINE_HEIGHT = 14  # points; a tall field's label is beside its first line
ABOVE_COST = 0.4  # cost of a label above its field, and of each line between; 1 is too far
COLON_BONUS = 0.3  # taken off that cost for a label with a colon
CLEAR_CONFIDENCE = 0.98  # of an interactive field's label, if it has a colon or no tooltip competes
WIDGET_CONFIDENCE = 0.95  # of any other printed label of an interactive field

# The extent of keys and values.
MAX_KEY_LINES = 3  # lines in a key
BLANK_WIDTH = 8  # ems given to an empty value where nothing printed shows its extent
KEY_LINE_GAP, KEY_WORD_GAP = 0.6, 0.8  # ems between the lines, and the segments, of a key
NUMBER_GAP = 2.5  # ems from the number of an item to its text
SCANNED_KEY_WORD_GAP = 1.5  # the latter on a scan, where a typewriter's space is wider than an em
MIN_KEY_SIZE, MAX_KEY_SIZE = 0.8, 1.2  # ratio of type sizes between a key's lines
MIN_VALUE_SIZE, MAX_VALUE_SIZE = 0.75, 1.3  # the same for a value
RULED_WORD_GAP, VALUE_WORD_GAP = 8, 2  # ems between a value's segments
RULED_LINE_GAP, VALUE_LINE_GAP = 1.4, 1.2  # ems between a value's lines
BOXED_LINE_GAP = 2.0  # the same in a box, where the type tells an entry from a label
EXTRA_SEGMENT = 0.7  # log-odds lost for each further segment in a field
CONFIDENCE_SLOPE = 0.5  # scales log-odds before they become a confidence
MIN_FORM_KEYS = 3  # keys that make a page a form
FAR = 12  # ems between a key and its value, beyond which the score falls
CAPTION_GAP = 1.2  # ems from a key up to a value that is written over it
ANSWER_GAP = 3  # ems from a key down to an answer that has its lines to itself
WIDE_BOX = 36  # ems; a wider box under a key is another part of the page
STACK_GAP = 2.2  # ems to the keys above and below in a stack of pairs
BOX_PADDING = 1.3  # ems from the top of a box to the label in its corner
SAME_BASELINE = 0.15  # ems within which a key and its value were set as one row
OFF_ROW = 0.5  # share of the lower height that a key and a value in one row have in common
MAX_LINES_APART = 2  # lines in reading order between a key and the value beside it
MIN_NUMBERED_LINES = 4  # lines that repeat their number before an amount, as on a tax form
TAX_ROUNDING = 0.03  # in the currency, by which a tax may differ from its rate times its base
DOUBTFUL_CONFIDENCE = 0.45  # at most, for one of several amounts that the key could stand for
LOOSE_END = 0.75  # scales the confidence of a value that unclaimed text follows closely
MIN_HEADINGS, HEADING_GAP = 3, 2.0  # in a row of keys over a row of values; ems between the rows
PART_GAP = 4  # ems between the parts of a date or a number, each on a blank of its own
MAX_PART_DIGITS = 4  # digits in such a part
TITLE_SIZE = 1.7  # times the usual type size, from which bold text is a title
CELL_GAP = 1.5  # ems between neighbouring cells of a table

# Weights, in log-odds. A pair is kept if their sum is above zero. First, the key's wording.
NEVER = -9  # no other evidence outweighs this
MIN_KEY_SCORE = -4  # below this, no value is looked for
LABEL_CELL = 1.0  # it is in a table's column of labels
FILLED_BOX = 6.0  # the whole score of a label and an entry that have a box to themselves
NAME_LIST = 4.0  # the whole score of a list of names after "cc:"
KNOWN_COLON, KNOWN = 3.0, 0.3  # a known label, with and without a colon
LABEL_COLON, LABEL = 2.6, -0.1  # it contains the noun of a known label
FORM_COLON, COLON = 2.0, 0.3  # other text with a colon, on a form and elsewhere
QUESTION = -0.5  # a question without a colon
FORM_TEXT = -1.6  # other text without a colon, on a form
TEXT = -2.6  # the same on any other page
DATA_KEY, CLAUSE_KEY = 1.5, 2.5  # lost if it is a number or a clause
LEADER_WORD = 0.1  # lost for each word beyond MAX_LABEL_WORDS, if a leader follows
EXTRA_WORD = 0.4  # the same without a leader
LOWER_CASE = 0.8  # lost if it starts in lower case
INCOMPLETE = 2  # lost if it is plainly only the start of a label
ILLEGIBLE, LEGIBLE = 1.0, 0.6  # lost if OCR read it with less than this confidence
TITLE_KEY = 1.5  # lost if it is bold and large, as a title is
IN_PROSE = 4  # lost if it continues a sentence
IN_TABLE = 3  # lost if it is in a table of data

# The value's wording.
DATA_VALUE, STREET_VALUE = 1.2, -1  # a number or a date; a street under a name
ANSWER_VALUE = 2.5  # a yes or a no after a question
FORM_SENTENCE, SENTENCE = -0.5, -3  # a sentence, on a form and elsewhere
KNOWN_VALUE, LABEL_VALUE = -2.6, -0.8  # the value itself reads as a label
OPPOSITE_CELL = 1.6  # it is in the table cell opposite the key's
EXPECTED_KIND = 1.0  # gained if it is the date or amount that the key asks for; lost twice if not
VALUE_IS_KEY = 2.0  # lost if it has a blank or a value of its own

# The page's conventions.
PROMPT = -0.1  # the least that a key's wording scores where the layout shows that it is one
CONTRAST = 1.0  # key and value are each in the type of the page's other keys and values
WRONG_STYLE = 1.5  # lost if the key is in the type of values, or the value in that of keys
IN_COLUMNS = 1.5  # clear pairs stand in the same two columns
LETTERHEAD = 1.5  # lost by words that stand above all clear pairs, with nothing to mark a key

# A value beside its key.
FORM_BLANK, BLANK = 2.4, 1.0  # it is on the key's blank or after its leader
EMPTY_BLANK, KEY_ON_RULE = 3, 1.5  # lost if the key's blank is empty, or the key is on one
OWN_RULE, OWN_RULE_DISTANCE = 1.5, 0.05  # it is on another rule; lost for each em
FAR_DISTANCE = 0.08  # lost for each em beyond FAR
BOX_AFTER = 2.4  # it is alone in a box that follows the key
NEXT_CELL = 0.6  # it is in the next box, and the key's box is full
DIVIDED = -2.5  # any other vertical rule stands between them
OTHER_BOX = 5  # lost if it is far away among other text in a box, and the key is in none
BOLD_BESIDE = 1.2  # the key is bold and the value is not
MAX_STACKED = 1.5  # the most that similar pairs above and below can add
MID_SENTENCE = 2.5  # lost if it goes on in lower case after one space
BARE_WORDS = 0.6  # lost if it is words, with no colon, blank or cell to mark it as a value
OFF_BASELINE = 1.5  # lost if it stands between the key's row and the next
OTHER_BLOCK = 4  # lost if reading order puts it in another block than the key
ROW_OF_CELLS = 1.5  # lost if the row continues like a table's

# A value below or above its key.
BELOW, ABOVE = -1.2, -0.4  # the score to start from
SAME_BOX, BOX_BELOW = 2.0, 3.0  # it is in the key's box, or in its own under the key
BELOW_DISTANCE, OUTDENTED = 0.5, 2.5  # lost for each em down, and if it starts further left
SMALL_KEY = 1.5  # gained if the key is in smaller type than the value, and lost if in larger
BOLD_ABOVE = 0.9  # the key is bold and the value below it is not
ADDRESS = 1.8  # the key introduces an address, as "Bill to" does
PAIR_IN_ROW = 1.3  # for each neighbour of the key that also has a value below it
ROW_OF_HEADINGS = 0.6  # gained besides if that holds for the whole row
WRAPPED_LABEL = 4  # lost if it is set like a second line of the key
HAS_BLANK = 1.5  # lost if the key has a blank beside it
HAS_TEXT = 3  # lost if text follows the key's colon closely
PAST_BORDER = 2.5  # lost if a border runs between a key with a colon and the text below
HEADS_COLUMN = 2.0  # lost if more numbers follow below
SMALL_CAPTION = 1.2  # a key under the value's rule is in smaller type
FREE_LINE = 1.0  # the key is a label, and nothing stands before its short line
NO_CAPTION = 3  # lost if it has a colon, a blank or a rule of its own

# A key without a value.
MIN_BLANK_SCORE = -2  # the key's own score, below which it is not considered
EMPTY_PLACE = 2.0  # an empty line, box or cell is drawn for it
ALONE_IN_BOX, SHARES_BOX = 0.5, -2  # it is at the top of a box
FORM_NO_PLACE, NO_PLACE = 1.2, 2.8  # lost if nothing is drawn for it
