"""The tuned numbers for reading scans, in the order of the steps that use them.

A "letter" as a unit is the median height of the letters on the page, or in the run if there is one.
A "height" is that of the line or shape in question. Grey levels run from 0 (black) to 255.
"""

# Preprocessing. Pixels are those of the thumbnail.
THUMBNAIL_SIDE = 1100  # pixels along a page at which lighting and dark panels are judged
MIN_CONTRAST = 24  # grey levels below the paper; less is noise or show-through
MIN_INK_TO_NOISE = 12  # times the paper's noise, by which ink is darker than the paper
MIN_CLOSING, CLOSING_PARTS = 15, 70  # pixels, and parts of the page, that erase any stroke
EVEN_LIGHT = 0.95  # the darkest paper's share of the lightest, on an evenly lit page
PAPER_QUANTILE, WHITE_QUANTILE = 0.9, 0.6  # of the grey levels: the paper's, and what turns white
NOISE_QUANTILE, INK_QUANTILE = 0.3, 0.05  # of the page's grey levels, and of its ink's
MAX_BLACK = 20  # grey level; a page with lighter ink has its contrast stretched
MAX_DARK_PAGE = 200  # grey level; a lighter page is not tested for being inverted
MAX_PANEL_TONE = 0.75  # of the paper's grey level, for a dark panel with light text
MIN_PANEL_FLATNESS, VERY_FLAT_PANEL = 0.55, 0.7  # shares of its pixels near its tone
MIN_PANEL_TEXT = 0.002  # the share of its pixels that are light
MIN_LETTER_HOLES, MIN_WORD_HOLES = 0.7, 0.6  # of its light area: letter-sized, and in words
MAX_HOLE_HEIGHT, MAX_HOLE_FILL = 60, 0.8  # pixels, and share of its box, for a light word
MIN_HOLE_HEIGHT, MIN_HOLES = 4, 3  # pixels in a light letter, and such letters in a panel
MAX_NOTCH_WIDTH, MIN_NOTCH_AREA = 45, 20  # pixels, of letters that touch a panel's edge

# The surface around the paper
MAX_TEXTURE_TONE, MIN_SURFACE = 0.75, 0.1  # of the paper's grey level; its share of the picture
MIN_TEXTURE_MARKS, MAX_TEXT_OFF_PAPER = 100, 0.2  # components on it; its share of the lines

# Connected components, scale and skew
INK = 195  # grey level; on evenly lit paper, anything darker is ink
MIN_COMPONENT_HEIGHT = 3  # pixels, for a letter
MAX_HEIGHT_RATIO, RUN_GAP = 2.2, 0.6  # heights, between neighbouring letters
MIN_RUN = 3  # components in a row that are taken for letters
MIN_BAR_ASPECT, MIN_BARS = 5, 0.7  # height over width of a bar; their share of a barcode
MIN_DASHED_ASPECT, MAX_DASH_SPREAD = 1.4, 0.12  # width over height of dashes; their widths' spread
MIN_PATTERN = 10  # components in a barcode or a dashed line
MAX_WEIGHED_HEIGHT, HEIGHT_QUANTILE = 25, 0.4  # pixels, and the weighted quantile taken as a letter
SIZEABLE = 0.6  # letters; a smaller component says nothing about skew, direction or pictures
MIN_LAYOUT_LETTER, MAX_LAYOUT_LETTER = 8, 24  # pixels, in the copy that layout uses
OVERVIEW_PIXELS = 600_000  # pixels in the first such copy, at least
MIN_GRID_RATIO = 0.7  # of the lengths of the runs across and down, for print that stands in a grid
MIN_SKEW, MAX_SKEW = 0.1, 45  # degrees that are corrected
MIN_DESKEW_GAIN = 1.02  # times the sharpness of the rows without correction
MIN_SKEW_LETTERS, MIN_SKEW_WIDTH = 8, 8  # the count of letters, and their extent in letters
SKEW_SAMPLE, SKEW_STEP = 3000, 0.75  # letters used, at most; degrees in the coarse search
MAX_SPECK = 0.25  # letters across
NOISE_REACH, MIN_NOISE_SPECKS = 2, 12  # letters along a grid cell; specks in nine such cells
POINT_REACH = 0.4  # letters from a letter to its dot, or to the point after it
PALE_STROKE = 225  # grey level of a stroke that joins specks into a letter
MIN_SPECKS, MIN_SPECK_SHARE = 200, 0.6  # components, on a page that is despeckled

# Stamps and watermarks. Tones are shares of the paper's brightness.
MIN_CHROMA, OVERLAY_TONES = 0.16, (0.45, 0.92)  # between the channels of a colour; of a grey one
MIN_CHROMA_RATIO, CHROMA_SAMPLE = 1.3, 100  # times the chroma of the print; letters that show it
MIN_OVERLAY, OVERLAY_GAP = 7, 2.5  # letters along an overlay, and between its strokes
MIN_GREY_STROKE, MIN_OVERLAY_LETTER = 0.4, 3.5  # letters across a stroke, and a letter or frame
MAX_OVERLAY_FILL, MAX_OVERLAY_STROKE = 0.62, 0.2  # of its hull; half a stroke over its shorter side
MIN_BAND_FILL = 0.75  # of its box, for a tint that lies behind a row of text
MAX_TINT_SPREAD, MIN_TINT_FLATNESS = 30, 0.6  # grey levels from its tint; the share within them
MIN_STAMP_STROKE = 0.2  # letters across the strokes of a smaller stamp
MIN_CROSSED, MIN_CROSSED_BY_GREY = 5, 20  # letters of the print that it touches
MIN_CROSSING_SHARE = 0.5  # such letters for each of its strokes, if those are thin
MIN_SLANT, MIN_SLANTED_ASPECT = 12, 1.5  # degrees from the print; length over width to judge that
MIN_TINTED_LETTER, MIN_COLOURED_PRINT = 0.2, 0.3  # of a letter's box; of the tint, in such letters
MAX_STAMP_LETTERS = 100  # level letters of the page's size; more are coloured print
MIN_STAMP_CONFIDENCE = 0.5  # of a word in it
UNDER_OVERLAY = 0.25, 0.8  # of its tint: the levels that become black, and paper

# Several sheets in one picture
MIN_SHEET_GAP, MIN_SHEET_SIDE = 4, 6  # letters between their texts, and across each text
MIN_SHEET_LETTERS = 50  # the count on each
MIN_DIRECTION_CHANGE = 0.6  # between their shares of vertical text
MAX_SURFACE_TONE, MIN_EDGE_STEP = 0.93, 0.04  # of the paper's grey level
MIN_SHEET_SKEW, MAX_ROW_CORRELATION = 1.0, 0.35  # degrees between two sheets; of their rows' places

# Ruling lines
MIN_RULE_CONTRAST = 28  # grey levels between a hairline and the paper on both sides
LONG_RULE, SHORT_RULE = 4.5, 1.6  # letters; a short stroke must join two other rules
MIN_CELL_SIDE = 2.0  # letters, for such a stroke if letters touch it
MAX_RULE_WIDTH, MAX_RULE_SLOPE = 0.8, 0.03  # letters, plus this share of the rule's length
MIN_RULE_SEED, MAX_RULE_GAP = 1.3, 1.5  # letters of clean stroke, and of interruption
MAX_RULE_STUB = 2.0  # letters between the clean end of a rule and its corner
MIN_UNDERLINE, UNDERLINE_REACH = 2.5, 0.7  # letters along it, and up to its word
MAX_UNDERLINE_TOUCHED = 0.15  # the share of its length
MIN_CLEARANCE = 0.6  # the share of its length with paper on both sides
INKED_RULE, MIN_INKED_CLEARANCE = 0.97, 0.15  # a rule inked along so much needs only this
UNBROKEN_RULE, JOINT_REACH = 0.99, 0.25  # its inked share; letters to the rules that it joins
MAX_BARRED_WORD = 25  # letters along a stroke that may be the bars of a number's sevens
MIN_STREAK, MIN_FED_PAGE = 0.95, 60  # of the page's height; letters down a page that may have one

# Lines that cross out words
MIN_STRIKE, MAX_STRIKE_WIDTH = 2.5, 0.4  # letters along it, and across it
MIN_STEMS, MAX_STRIKE_SPREAD = 0.6, 40  # stems through it for each letter; its range of grey levels
STRIKE_BAND = 0.25, 0.7  # where it lies, in heights from the top of a word

# Checkboxes and radio buttons
MIN_MARK, MAX_MARK = 1.0, 5.5  # letters; the largest includes a tick that runs over
MIN_TYPED_MARK = 0.8  # letters, for a box with sharp corners that stands alone
MIN_BOX_ASPECT, MAX_BOX_ASPECT = 0.8, 1.7  # width over height
MIN_BOX_EDGE, MAX_BOX_BORDER = 0.93, 0.16  # the inked share of a side; heights
MIN_SQUARENESS = 0.95  # the share of its box that a mark fills, if a letter stands close by
MIN_SIDE, MIN_SIDE_SHARE = 0.85, 0.7  # times the smallest mark; times the longest run of ink
BOX_RIM, BOX_INSET = 0.12, 0.2  # heights searched for each side, and left out around the inside
MIN_SOLID_FILL, MIN_SOLID_EDGE = 0.8, 0.7  # inked shares of a black square, and of an edge's row
MAX_SOLID_ASPECT, MAX_SOLID_MISMATCH = 1.25, 0.2  # its sides' ratio; heights from another mark's
MAX_GAP_BEFORE, MAX_GAP_AFTER = 0.22, 0.15  # heights to a neighbour that makes it a letter
MIN_SIZE_BEFORE, MIN_SIZE_AFTER = 0.55, 0.8  # heights of such a neighbour
MIN_RADIO, MAX_RADIO_OVALITY = 1.15, 0.04  # letters; heights between its two diameters
MAX_INNER_RING = 0.3  # the inked share of the band just inside its ring
MIN_RING_EVENNESS = 0.55  # the ink in its thinnest sector over that in its thickest
RING_RADIUS, DOT_RADIUS = 0.7, 0.35  # radii, outside which the ring lies and inside which the dot
MAX_EMPTY_DOT, MIN_FULL_DOT = 0.05, 0.9  # inked shares of the dot; between them it is a symbol
MIN_FRAME, MAX_FRAME = 0.95, 5.5  # letters along the side of a box that is found by its frame
MAX_JOINED_FRAME = 3.2  # letters; a larger one must touch no rule
MIN_TOUCHED_FRAME = 1.5  # letters; a smaller hole that touches a letter may be part of one
FRAME_INKS = 170, 200, 220, 232, 240  # grey levels at which a frame is looked for
SMALL_FRAME_LETTER, MAX_FRAME_BORDER = (
    8,
    0.25,
)  # pixels under which all are tried; heights across it
MIN_PRINTED_BOX, MAX_BOXED_PRINT = 16, 0.5  # pixels inside a box with words; their share of that
MIN_CHECKED = 0.07  # the inked share of the inside of a checked mark
SOLID_CONFIDENCE, READ_MARK_CONFIDENCE = 0.8, 0.7  # of a black square; of a box read as text

# Combs. A height is that of a cell.
MIN_COMB_CELL, MIN_CELL_ASPECT, MAX_CELL_ASPECT = 1.4, 0.5, 1.4  # letters; width over height
MAX_COMB_GAP, MAX_CELL_MISMATCH = 0.6, 0.12  # heights between cells; between their sizes or gaps
COMB_FRAME, COMB_SPACING = 0.25, 0.06  # heights around a cell; put beside each of its characters
MIN_COMB_INK = 0.3  # heights of the characters

# Pictures
MAX_LETTER = 5.5  # letters; a taller component is part of a headline or a picture
MAX_GRAIN, MIN_GRAINS = 0.45, 5  # letters across a halftone dot; dots in a grid cell
PICTURE_CELL = 1.5  # letters along a cell of the grid on which pictures are found
MAX_PICTURE_TONE = 0.6  # of the paper's grey level; a darker background is a picture
MAX_FIGURE_TEXT = 0.1  # the share of a figure that words may cover

# Line finding
MAX_LETTER_GAP, MAX_WORD_GAP = 0.8, 1.5  # letters, within a run and between runs
BOX_END_REACH, MAX_BOX_END = 0.3, 0.4  # letters to the rules, and of width, for a flat box's side
STACK_GAP, STACK_WORD_GAP = 0.3, 0.7  # heights between the letters and words of vertical text
BESIDE_GAP, MAX_BESIDE = 0.4, 0.2  # heights to a horizontal neighbour; the share that have one
MIN_JOINED, MAX_JOINED = 1.8, 6  # letters; so tall a component may join two lines
MAX_NECK = 0.4  # letters across the place where it is cut
MIN_NEIGHBOUR, MAX_NEIGHBOUR = 0.6, 0.62  # its neighbours' height, in letters and in its heights
MIN_HOST, MAX_HOST = 0.55, 2.2  # letters of height, for a run that can own punctuation
LARGE_HOST = 1.6  # letters; the punctuation of so tall a run is as large as letters
MAX_DASH_HEIGHT, MAX_DASH_WIDTH = 0.35, 5  # letters
MAX_SIGN_HEIGHT, MAX_SIGN_WIDTH = 0.7, 1.7  # letters, for other punctuation
SIGN_REACH = 0.6  # letters above or below its run
MAX_STRAY_HEIGHT, MAX_STRAY_WIDTH = 1.5, 2  # letters, for a broken part of a letter
STRAY_REACH = 0.35  # letters above or below its line
MIN_SHORT_OVERLAP, MIN_TALL_OVERLAP = 0.65, 0.3  # of the heights of two runs on one line
MIN_WORD_SIZE, MIN_LONE_SIZE = 0.42, 0.62  # letters, for a word and for a lone character
MIN_TEXT_SIZE, READABLE_SIZE = 4, 10  # pixels, for any text; for a word however large the rest is
MAX_LINE_HEIGHT = 3.5  # letters
MAX_ACCENT, MAX_COMMA = 0.4, 0.45  # letters that they add above and below a line's box
MIN_SLOPE_LETTERS, MIN_BEND_LETTERS = 8, 20  # the count needed to fit a line; a parabola
MIN_SLOPE_REACH, MIN_DRIFT = 5, 0.1  # letters from a sloped line's middle to its end, and of rise
BELOW_SCALE, ABOVE_SCALE = 0.06, 0.15  # letters off the baseline that halve a letter's weight
LINE_MARGIN, LINE_INK = 0.3, 140  # heights around a line image; the grey level of its ink

# The PP-OCR text detector
DETECTOR_LETTER = 7.5  # pixels to which letters are scaled
DETECTOR_PAGE = 600_000, 4_000_000  # pixels in a page, at least and at most
MAX_DETECTOR_PICTURE = 250_000  # pixels in a picture
TILE, TILE_OVERLAP = 864, 64  # pixels; memory grows with the area of one call
MIN_PIXEL_SCORE, MIN_LINE_SCORE = 0.3, 0.5  # the probability of text
UNCLIP_RATIO = 0.9  # times area over perimeter, by which a detected line is expanded
MIN_SLOPED_LENGTH, MIN_SLOPED_RISE = 4, 0.3  # heights, for a detected line to be given a slope
MIN_CELL_TEXT, MIN_CELL_GAP = 1.5, 0.6  # heights of text beside a rule; letters of paper across it
MAX_PIECE_GAP, MIN_PIECE_OVERLAP = 0.05, 0.6  # heights between, and shared by, pieces of a line
MIN_CELL_INK = 15  # grey levels for each square letter, in a cell that holds a character
MAX_INK_BETWEEN_ROWS = 0.35  # of a column's mean darkness, between the rows of its cells
MIN_VERTICAL_BLOCK = 4  # letters across a region that may be several vertical lines
MIN_VERTICAL_ASPECT = 2.5  # height over width, for it to be vertical text

# Orientation and script
SAMPLES, SAMPLE_LENGTH = 3, 14  # lines that are read, and heights of each
CONVINCING, CONVINCING_LENGTH = 0.94, 15  # confidence and characters that end the search
MIN_SAMPLE_CONFIDENCE, MIN_SAMPLE_LENGTH = 0.8, 4  # the same, for the result to be used
TURN_PENALTY = 0.04  # confidence, by which a page must read better when rotated
MIN_DENSITY = 0.6  # characters expected for each height of a line's length
MIN_VOTING_LENGTH = 2.5  # heights; shorter lines do not count towards the page's direction
FOREIGN_FACTOR = 0.85  # on the confidence of another script that yields no known words

# Recognisers
MIN_RULE_ROW, MAX_RULE_ROWS = 0.2, 0.35  # of its width and height, for a rule in a line
MIN_INKED_SHARE = 0.6  # of the distance between a word's outer letters, for ink to give its box
MAX_GLYPH_REACH = 1.2  # heights from where a word's outer character is read to its box's end
TESSERACT_MARGIN, TESSERACT_END_MARGIN = 0.22, 0.1  # heights of paper around a line
PPOCR_MARGIN = 0.12  # heights of paper above and below a line
FITTED_MARGIN, FAINT_INK = 0.2, 170  # heights of paper around the ink that a box is fitted to; grey
NEIGHBOUR_REACH = 0.35  # heights to which the lines above and below reach into a detected box
SURE_BLANK = 0.9999  # the probability of a time step that holds no character
WIDE = 1.15  # times a line's width, at which PP-OCR reads doubtful words again
SQUEEZE = 0.8  # the share of a line's width at which PP-OCR reads as well, and faster
MIN_PITCH, MIN_REPEAT_PITCH = 1.4, 2.1  # time steps per character; per repeated digit
RETRY_PITCH = 2.3  # time steps per character when a crowded line is read again
LIKELY_SPACE = 0.05  # the probability that counts as a space, as PP-OCR gives too few
TO_SPACE, TO_BLANK = 0.7, 0.3  # the shares into which the blank's probability is then split
LIKELY_DOLLAR = 0.01  # the probability of $ that overrules a lone S
MIN_KEPT, MIN_SEARCHED = 1e-5, 0.01  # the probability of a class that is kept; searched
BEAM_WIDTH = 6  # texts that the beam search returns

# Choosing a language for each line
WRONG_SCRIPT, RIGHT_SCRIPT = 0.88, 0.97  # line confidence that doubts or proves the script
MAX_LOSSES = 2  # lines on which another language may fail before it is ruled out
MIN_WIN_LENGTH = 12  # characters in a line that counts as a win for its language
MIN_TRIAL_LENGTH, LEXICON_SAMPLE = 5, 12  # heights, to try a new script; lines that pick a lexicon
FLUENT_CONFIDENCE, ACCENT_CONFIDENCE = 0.93, 0.9  # of a fluent line; of a trusted accent
FLUENT_SHARE, GIBBERISH_SHARE = 0.6, 0.5  # of a line's words that are in the lexicon
MIN_FLUENT_LETTERS, MIN_GIBBERISH_WORDS = 8, 4  # the counts that a line needs to be judged so
SEEN_TOLERANCE, NEW_TOLERANCE = 0.35, 0.15  # of that share, to try a seen or a new language
LANGUAGE_WEIGHT = 0.02  # confidence that a line gains for each sign of its language
MIN_LANGUAGE_SHARE = 0.15  # of the characters, for a language to be reported

# Text that runs backwards
MIN_SHOW_THROUGH_TONE = 0.45  # of the paper's brightness, at the darkest pixel of a line
MIN_BACKWARDS_CONFIDENCE, MIN_BACKWARDS_GAIN = (
    0.93,
    0.05,
)  # for it, and over the forward reading
MIN_MISTAKEN_SKEW = 4  # degrees; a smaller error is taken up by the slope of each line
MIN_BLANK_BACK = 0.7  # confidence in a mirror, of a page that has nothing but pale print
MIN_BACKWARDS_LENGTH, BLOCK_GAP = 4, 2  # heights of a line that is tried; between a block's lines

# The second look at ink that no word covers
MIN_LETTER_ASPECT, MIN_JOINED_WORD = 0.13, 2  # width over height of a letter; of joined letters
MIN_SMALL_PRINT, MIN_LETTER_AREA = 5, 0.4  # pixels of height; square letters in one beside a line
MAX_SIZE_RATIO = 2.5  # between a line's height and a letter's, or another line's in its place
MIN_COVERED = 0.5  # the share of a component's box that lines must cover
SECOND_LOOK_CONFIDENCE = 0.9  # a line with less is searched for again
SECOND_LOOK_LETTER, SECOND_LOOK_PIXELS = (
    10,
    600_000,
)  # detector pixels in a letter, and in all
MIN_STACK, MAX_DENSITY = 1.6, 3.5  # times the usual line's height; characters a height in one line
MAX_VALLEY, MIN_STACKED_BODY = 0.35, 0.5  # of the darkest row, between lines; letters across each
MIN_SEARCHED_LETTER, MAX_SEARCHED_LETTER = 0.4, 3  # letters, that the search is scaled for
MIN_ADDING_GAIN, MIN_REPLACING_GAIN = 0.6, 0.3  # characters times their confidence over the least
MAX_RULE_SIGN, MIN_ALIKE_SIGNS = 0.75, 0.7  # letters up a typed rule's sign; the share of one size
MIN_UNREAD_ASPECT, MAX_SELF_SIMILARITY = 1.5, 0.5  # of unread text; its autocorrelation
PATTERN_END = 4  # heights at each end of a pattern, in which a number is looked for
MAX_TEXT_TONE, PALE_INK = 200, 244  # grey levels: a line's darkest; pale print's lightest
MIN_PALE_TONE = 110  # grey level of letters that are darkened before they are searched for
PALE_REACH = 4  # times the usual margin that is searched around them
DIGIT_GAP = 0.5  # line heights from a number to unread ink that may be one of its digits
MAX_LONE = 12  # short lines far from all others that are read on a poor page
MAX_CUT = 1.3  # line heights of an unread letter that may belong to the line
MAX_PALE_SHARE = 0.02  # of the page; more is noise or shading
MIN_INKLESS_LINE = 10  # heights along a detected line that is reported even if it has no letters
MIN_PALE_TEXT = 5  # legible characters in a pale line that is reported
MIN_UNREAD, MAX_UNREAD_OVERLAP = 2, 0.25  # letters of width to report; its share in read lines
MIN_CODE_INK, MIN_CODE_EDGES = 0.3, 5.5  # the inked share of a matrix code's rows; edges down it
SLICE_REACH, MIN_SLICE_INK = 1.0, 0.2  # heights beyond a slice of a pattern; each row's inked share

# The residual: what the original page shows and no line explains
MIN_EDGE, MIN_STRONG_CONTRAST = 24, 100  # grey levels across any edge; in print that is not faint
MIN_UNREAD_LINE = 4  # heights along a line that is reported if it cannot be read
RESIDUAL_REACH = 3  # heights before and after a row of edges that are searched
RESIDUAL_CONTEXT = 3  # letters around it, without which the detector misses a short word
MIN_LEGIBLE_LINE = 8  # pixels across a detected line; a thinner one is a row of dashes
MIN_SEEDED = 0.1  # the share of a detected line in such rows, for it to be read
HEADLINE_FACTOR = 4  # by which the page is shrunk, to look for much larger letters too
MIN_HEADLINE = 2.2  # times the usual height, of a line that is always searched for again
HEADLINE_LINE, HEADLINE_PIXELS = 12, 250_000  # detector pixels across a headline, and in all
RESIDUAL_LETTER, RESIDUAL_PIXELS = 9, 800_000  # the same, for a letter of ordinary size
MIN_RESIDUAL, SURE_RESIDUAL = 0.4, 0.9  # PP-OCR's confidence in what may be text; in what is
MIN_VARIETY = 1 / 3  # different letters for each character of a doubtful reading that is text
MAX_JOINED_RATIO = 3  # between the heights of a detected line and of one that is read with it
RESIDUAL_JOINT = 1.0  # heights between the cores of a missed word and of the line that it is in

# Ink that is left over in a row of text. A height is that of the leftover.
CLUMP_GAPS = 0.8, 0.2  # letters across and down between its components
MIN_LEFTOVER, MAX_LEFTOVER = 0.6, 2.0  # letters of height
MIN_LONE_STROKE = 0.7  # letters; a shorter bare stroke is part of a dashed line
MAX_LEFTOVER_LENGTH, MAX_LEFTOVERS = 8, 300  # heights; the count that is examined on a page
MIN_LEFTOVER_OVERLAP, MAX_LEFTOVER_PALENESS = 0.75, 70  # heights in its row; grey levels above it
MAX_LEFTOVER_ROW = 3  # heights across the lines of that row, whose boxes may be loose
MAX_LEFTOVER_GAP, MAX_COLUMN_OFFSET = 0.7, 0.8  # heights to a line that it continues; off a column
MIN_DIGIT_ASPECT, MIN_LEFTOVER_CONFIDENCE = (
    0.25,
    0.8,
)  # heights across more than a stroke; to keep it
SPECK_GAPS, MIN_WORD_SPECKS = (2.0, 0.4), 40  # letters between the specks of a line; their count
MIN_BAND, MAX_BAND, MIN_BAND_LENGTH = 1.1, 4.5, 8  # letters across and along a dark band with text
MIN_BAND_HOLES = 0.05  # the share of it that is light
MIN_SPECKLED_INK = 0.08  # the inked share of such a line
MAX_EXTENSION_LOSS = 0.03  # confidence that a line may lose by taking it in

# Choosing a recogniser for the page
MIN_TESSERACT_LETTER, SMALL_LETTER = 9, 12  # pixels; under the second, print is small
MAX_DOUBT, MAX_DOUBT_IF_SMALL = 0.2, 0.08  # of the text; with more, the page is poor
DOUBT_SLACK = 0.04  # more, before Tesseract gives up; another language or turn may yet remove some
SURE_CONVNET_LINE = 0.95  # line confidence; with less, PP-OCR reads the whole line
MIN_PRINT_CONFIDENCE = 0.93  # PP-OCR's in a long line; with less, the convnet does not check it
MIN_CONVNET_LENGTH, MAX_SKIPPED_INK = 1.5, 1.5  # heights of a line; of ink between two characters
HANDWRITING_STRETCH = 1.35  # times its width, at which PP-OCR reads a poor line again

# The second pass
SURE_IF_LISTED, SURE_IF_UNLISTED = 0.5, 0.93  # word confidence that counts as a sound reading
SURE_IF_NUMBER = 0.99  # the same, for a word with a digit or a currency sign
MIN_REREAD = 5  # letters in an unlisted word that needs as much confidence as a number
MIN_SHARE = 0.8  # of the probability of all candidates; a number with less is doubted
LISTED_BONUS = 3.5  # log-likelihood, for a word in the lexicon
MAJORITY_WEIGHT = 2.0  # log-likelihood, for a lone sign that two other models read
VOTE_FLOOR = -8.0  # log-likelihood, so that no reader has a veto
SPACE_COST, FOREIGN_COST = 1.5, 1.5  # log-likelihood, for an unseen space; a foreign letter
# A text is confirmed if one model gives it the first probability, and another the second.
MIN_CONFIRMABLE, MIN_CONFIRMING = {"ppocr": 0.9, "convnet": 0.95, "tesseract": 1.0}, 0.3
CONVNET_WEIGHT, PRINT_CONVNET_WEIGHT = 0.4, 0.15  # of its log-likelihood, on poor and clean print
REPEAT_COST = 2.5  # log-likelihood, for the second of two equal characters that PP-OCR missed
RARE_SIGN_COST = 1.0  # log-likelihood, for a sign such as ₺ to a model that has not learnt it
CHECKING_WEIGHT = 0.3  # of Tesseract's log-likelihood, when it only checks another model
MIN_LATIN_CONFIDENCE = 0.8  # for a Latin word to replace one in another script
MIN_LATIN_LENGTH, MIN_REJOINED = 0.8, 5  # times the replaced word's; letters in a rejoined word
CANDIDATES, AGREEMENT_GAIN = 3, 10  # texts from each recogniser; the divisor of doubt if they agree
NARROW_GAP = 0.22  # heights; most spaces are wider
VIEW_WEIGHT = 0.55  # of PP-OCR's log-likelihood, for each of its two readings of a word
SURE_SPACE, MAX_OPEN_GAP = 0.9, 0.8  # a probability, and heights, beyond which a space is certain
SURE_IF_NAME = 0.97  # confidence of a listed name whose ink is not searched for accents
MAX_SPLIT_GAP = 0.33  # heights between two numbers that may be one, and so share their doubt
SPLIT_CONFIDENCE = 0.5  # of 50 43 on a page of amounts, if its column does not settle it
WIDE_PITCH = 1.1  # heights for each character; a wider word may have ink that was not read
MIN_PROBABILITY = 1e-4  # the limit on a probability, and on its complement, as evidence
MAX_SHARED_DOUBT = 0.6  # the median confidence of a number's copies, under which none has more
MIN_BACKING = 0.1  # the probability that two models must give a number, for it to be trusted
MIN_CODE = 4  # characters in a code of letters and digits
MIN_RIVAL = 0.01  # the probability from which other candidates begin to count against a word
MAX_EVEN_PITCH, MAX_PITCH_SPREAD = 1.17, 1.3  # pitches across a false space; widest over narrowest
MIN_PITCHED = 7  # characters that show a typewriter's pitch
MAX_OFF_GRID, MIN_ON_GRID = 0.2, 0.75  # pitches off a till's grid of characters; the share on it
MIN_NUMBERS_GAP = 0.8  # digit pitches between two numbers that were read as one
MIN_WORD_GAP = 0.17  # heights across a gap that may be a lost space
MIN_GAP_RATIO, MAX_GAP_OFFSET = 1.4, 1.3  # a lost space over other gaps; characters off its place
MAX_ADDRESS_GAP = 1.3  # character pitches, inside an amount, a date, or an e-mail or web address

# Proposals in the second pass. A weight is a log-likelihood, and a height is that of the digits.
INK_WEIGHT, BLURRED_INK_WEIGHT = 9.0, 3.0  # of the separators measured in large and in small print
MIN_CLEAR_HEIGHT = 18  # pixels in a line of large print
COLUMN_WEIGHT, LOST_POINT_WEIGHT = (
    5.0,
    18.0,
)  # of a column's separator, for the other one; for a gap
FORM_WEIGHT, ACCENT_WEIGHT = 4.0, 3.0  # of a well-formed number; of accents that match the ink
OVERSHOOT_WEIGHT = 3.0  # more, for an accent on a capital that is taller than the rest
COLUMN_NEIGHBOURS, MIN_COLUMN, COLUMN_MAJORITY = (
    10,
    3,
    0.66,
)  # amounts that vote; votes; their share
MIN_MEASURED_HEIGHT, DARK_INK = (
    28,
    95,
)  # pixels to which a line is enlarged; grey that parts letters
MIN_BODY, MAX_UNEVENNESS = (
    0.52,
    0.12,
)  # of the tallest shape, for a character; heights off the baseline
MIN_DOT, MAX_DOT, MAX_DOT_ASPECT = (
    0.09,
    0.36,
    1.4,
)  # heights across a dot; its height over its width
MAX_DOT_DESCENT, MIN_COMMA_DESCENT = 0.07, 0.13  # heights below the baseline
MIN_MINUS, MAX_MINUS = 0.25, 1.1  # heights of width
MIN_MINUS_RISE, MAX_MINUS_RISE = 0.3, 0.7  # heights from the baseline to its top
SEPARATOR_PITCH = 1.25  # digit pitches between two digits that have room for a separator
MAX_DIGIT_PITCH = 0.85  # heights, in most typefaces
MIN_COMMA_SHARE = 0.35  # of the amounts in a column, for its points to be worn commas
MIN_DOLLAR_OVERSHOOT = 0.06  # heights by which $ passes the digits both above and below
MIN_ACCENT_MARK, MAX_ACCENT_MARK = 0.07, 0.3  # line heights
MIN_OVERSHOOT = 0.1  # line heights by which an accented capital passes the rest of its line
MIN_ACCENTED_STEM = 16  # pixels; the accent on a smaller capital I cannot be told from a speck
MIN_CAPITAL_ACCENT, MAX_CAPITAL_ACCENT = 0.1, 0.35  # an accent's height, in heights of its capital
MIN_X_SHARE, MAX_X_SHARE = 0.6, 0.85  # a small letter's height, in heights of a capital
MIN_ACCENT_LEAN = 0.35  # correlation between the rows and the columns of an acute or a grave
MIN_CIRCUMFLEX_ASPECT = 1.4  # width over height

# Raised characters and fractions. A height runs from the baseline to the top of the word.
MIN_RAISED, MAX_RAISED, MIN_RISE = 0.38, 0.76, 0.27  # heights of the character, and under it
MIN_RAISED_TEXT, MAX_RAISED_GAP = 9, 0.3  # pixels in a height; line heights before the character
MIN_SUPERSCRIPT_OVERSHOOT = (
    0.04  # heights by which a superscript at least passes the digit before it
)
MAX_RAISED_DIGITS = 3  # a longer run is another number, written above this one
MIN_RAISED_READING, RAISED_CONFIDENCE = 0.6, 0.9  # PP-OCR's probability for each part; of the word

# Postprocessing
POOR_LINE, SURE_LINE = 0.8, 0.97  # line confidence; PP-OCR rereads a poor line whole
MIN_LINE_CONFIDENCE, MIN_SUSPECT_CONFIDENCE = 0.6, 0.8  # to keep a line; a very short one
MIN_SHORT_WORD = 0.4  # confidence, to keep a word of one or two characters
COLUMN_REACH = 12  # heights above and below a lone character in which numbers make a column
MIN_AGREEING = 0.35  # the probability of a text to each of two models that agree on it
CONFIRMED = 0.95  # word confidence that shows that the recognisers agree
MIN_PRINT_LINE, MIN_PRINT_TOTAL = 8, 40  # heights along a long line; unread, on an illegible page
MIN_JUDGED_WORDS, MIN_LEGIBLE_WORDS = 15, 0.75  # their count, and their median confidence
LEGIBLE_CONFIDENCE = 0.85  # of a line

# Corrections
MAX_NUMBER_GAP, MAX_NUMBER_SPACE = 0.6, 0.7  # character pitches, and spaces, inside a number
MIN_LOST_SPACE, THOUSANDS_PITCH = 0.8, 1.25  # spaces; digit pitches across a thin space
MIN_DIGIT_WIDTH = 12  # pixels, for 0 and O to be told apart by their width
MIN_O_WIDTH, MAX_ZERO_WIDTH, MIN_CAPITAL_WIDTH = 1.3, 1.12, 1.18  # times a digit's width
MIN_STEM, MIN_STEM_FOR_DIGIT = 9, 15  # pixels of height to recognise an I; to overrule a 1
MIN_LETTER_ROWS, MIN_STEM_ROWS = 0.55, 0.6  # heights inked by a letter, unlike a quote; by an I
MAX_STEM_WIDTH = 0.3  # heights
MAX_L_ROOM = 0.65  # widths of the digit before it, from that digit to the right side of an l
MIN_SLASH_LEAN, MAX_SLASH_WIDTH = 0.22, 0.14  # heights across from foot to head; from its axis
MIN_ITALIC_GAIN = 1.05  # ink that continues along a slant, over ink that continues straight up
MAX_BULLET_SPREAD = 45  # grey levels inside a bullet
LIKELY_CAPITAL = -4.0  # the log-likelihood of I at which an initial i is examined
UNREAD_CONFIDENCE, SIGN_CONFIDENCE = 0.8, 0.9  # of an I, and of a bullet or dash, found by shape

# Words
CAP_HEIGHT, X_HEIGHT, ASCENT, DESCENT = 0.70, 0.49, 0.76, 0.22  # ems, in common typefaces
MIN_DENSE_ROW, MIN_ASCENT = 0.4, 0.4  # of a typical row's ink above the baseline; heights
MIN_DROP_CAP, MAX_INITIAL_GAP = 1.7, 0.25  # heights of the word after it: its own, and the gap
MIN_DROP_CAP_OVERLAP, MAX_DROP_CAP_GAP = 0.6, 1.5  # heights of a word beside the drop cap
BOLD, STROKE_EXPONENT = 1.27, 0.6  # times the usual stroke width, which grows as this power of size

# Lone signs
MIN_SIGN, MAX_SIGN = 0.3, 2.5  # letters across
MAX_SIGN_TONE, MIN_SHAPED_SIGN = 140, 6  # its darkest grey level; pixels across a + or a tick
SIGN_CLEARANCE = 0.8  # letters to any other mark outside the words
MIN_DASH_ASPECT, MAX_SIGN_OFFSET = 1.6, 0.22  # width over height; heights off its row's middle
SIGN_PARTS = 0.1, 0.55  # letters across and down between the parts of a colon or a %
MAX_COLON = 0.75  # heights of the word beside it
MIN_DASH = 4  # pixels of width; less is the dot of a leader
MAX_BULLET = 1.3  # letters of height
MIN_SIGN_FILL, MAX_BULLET_GAP = 0.68, 3.0  # the inked share of its box; heights to its line
