"""The tuned numbers for signatures. An em is the page's usual type size."""

PICTURE_SIDE = 1700  # pixels along the longer side of the picture that is searched
INK = 165  # the lightest grey that is ink; pens are paler than print
DEFAULT_EM, MIN_EM, MAX_EM = 1 / 70, 1 / 110, 1 / 45  # shares of the page's longer side

# Telling pen strokes from print and rules
PRINT_CONFIDENCE = 0.7  # a scanned word that is read less surely may be handwriting
MAX_PRINT_SIZE = 1.45  # ems; so may a larger one
PRINT_MARGIN = 0.25  # ems by which a letter may stick out of its word's box
MAX_LETTER_WIDTH = 3.0  # ems; a wider component is joined handwriting
MIN_RULE = 5.0  # ems of straight ink that make a rule
MIN_SPECK = 0.3  # ems; the longer side of the smallest component that counts
MIN_STROKE_HEIGHT = 1.15  # ems; a component this tall can start a candidate
MIN_JOINED_WIDTH, MIN_JOINED_HEIGHT = 1.8, 0.6  # ems; and so can one of this size
MAX_STROKE_WIDTH, MAX_STROKE_HEIGHT = 30, 11  # ems
MAX_FILL = 0.42  # share of its box that a pen stroke covers
WORD_GAP = 2.2  # ems between the parts of one signature
ROW_SHARE = 0.5  # the middle share of a part's height, which must meet its neighbour's
MIN_SHARED_HEIGHT = 0.3  # share of the lower one by which two parts of a signature overlap

# The shape of a signature
MIN_WIDTH, MIN_HEIGHT = 2.5, 1.0  # ems
FULL_WIDTH = 6.0  # ems; narrower ones are more often ticks and initials
FULL_HEIGHT = 1.6  # ems; lower ones are more often print that was hard to read
MAX_WIDTH = 27  # ems; wider ones are more often sentences
MIN_PATH = 5.0  # ems that the pen travels
MAX_PEN = 0.3  # ems; the thickness of a stroke
MAX_DENSITY = 0.27  # share of its box that is ink; logos and stamps have more
MIN_SLANTED = 0.42  # share of its outline that is neither horizontal nor vertical
MAX_STRAIGHT = 0.62  # share of its outline that runs in one direction
STRAIGHT_LINE = 0.8  # the same share, above which no cue makes it a signature
MIN_JOINED = 0.45  # share of its ink that is in long strokes
FLOWING, LONG_PATH = 0.75, 18  # cursive writing exceeds both those shares, and this many ems

# Where people sign
CUE_REACH = 3.0  # ems above or below a signature in which its cues lie
CUE_SIDE = 5.0  # ems beside it
MAX_CUE_WORDS = 9
MAX_NAME_WORDS = 6
MIN_PROSE_WORDS = 6  # in a line of the body
END_REACH = 7.0  # ems under the body within which a signature needs no other cue
MARGIN = 0.05  # share of the page's width or height along its edges
LINE_REACH = 1.0  # ems between a signature and the line that it is written on
NOTE_REACH = 1.2  # ems between the lines of a handwritten note

# What each piece of evidence adds to the log odds that a candidate is a signature
PRIOR = -0.5
WEIGHTS = {
    "after_closing": 3.0,
    "beside_label": 2.5,
    "over_name": 2.0,
    "on_line": 0.5,
    "ends_body": 1.0,
    "before_body": -2.0,
    "in_margin": -2.5,
    "in_note": -1.5,
    "reads_as_number": -3.0,
    "reads_as_prose": -2.0,
    "flowing": 0.8,
    "low": -3.0,
    "narrow": -1.5,
    "wide": -2.0,
    "dense": -3.0,
    "upright": -3.0,
    "straight": -3.5,
    "unjoined": -2.0,
}
