"""The tuned numbers for words, combs and sums. An em is the type size of the text concerned."""

WIDE_GAP = 1.0  # ems; a wider gap cuts a line into runs
MAX_JUSTIFIED_GAP = 2.0  # ems; the same for a line of justified prose
EVEN_GAP_RATIO = 1.4  # widest gap over narrowest, below which a line is justified
MIN_COMB_BOX, MAX_COMB_BOX = 7, 24  # points; the width of one box of a comb
MAX_COMB_HEIGHT = 30  # points
COMB_TOLERANCE = 2  # points by which a comb's strokes may miss each other
MIN_COMB_BOXES = 4  # boxes in a row
MIN_CLOSED_BOXES = 0.75  # share of a comb's boxes that have a bottom edge
MIN_PHONE_DIGITS = 7  # digits after a plus sign that make a telephone number
MAX_GROUP_GAP = 0.6  # ems between the groups of a number's digits
MARK_MAJORITY = 4  # numbers with one decimal mark for each with the other, to settle a column
MAX_SUM_LINES = 8  # lines of totals under an invoice's items
