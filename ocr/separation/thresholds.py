"""The tuned numbers for barcodes, patch codes and blank pages.

Lengths are in millimetres, and resolutions in pixels a millimetre (11.8 is 300 dpi). A contrast is
the share of the paper's brightness that ink takes away.
"""

BARCODE_RESOLUTION = 11.81  # at which a digital page is drawn if it may have a code
BLANK_RESOLUTION, OVERVIEW_RESOLUTION = 5.9, 2.95  # for faint marks, and for patch codes
MAX_OVERVIEW_PIXELS = 9_000_000  # which lowers the resolution only for pages larger than A0
RESOLUTION_TOLERANCE = 1.15  # the factor by which an image may miss a resolution
PAPER_QUANTILE = 0.8  # of the grey levels

# Barcodes
CANDIDATE_RESOLUTION, TONE_WINDOW = 1.47, 2.0  # at which, and over which, tones are averaged
MAX_CODE_TONE = 0.8  # of the paper's grey level, averaged over a code's bars and spaces
WIDE_TONE_WINDOW, MAX_WIDE_CODE_TONE = 7.0, 0.75  # the same for large codes
MIN_CODE_SIDE, MIN_CODE_LENGTH = 3.3, 4.5  # of a dark patch; a line of text is lower
MAX_CODE_GAP = 3.3  # between dark patches of one code
MAX_GAP_SHARE = 0.25  # of a patch's size: the widest gap to another piece of its code
MIN_CODE_SHARE = 0.7  # of a patch that known codes cover, for it to be skipped
QUIET_ZONE, QUIET_SHARE = 5.0, 0.15  # searched around a patch, plus this share of its size
MAX_CANDIDATES = 300  # patches searched on one page
MIN_EDGE_DENSITY = 0.4  # millimetres of outline a square millimetre, for a patch to be tried again
MAX_RETRY_AREA = 4_000  # square millimetres; a larger patch is tried only as it is
RETRY_RESOLUTION, MAX_ENLARGEMENT = 17.7, 3  # to which, and by which factor, it is enlarged

# Patch codes. A module is the width of a narrow bar.
MIN_PATCH_THRESHOLD = 0.55  # of the paper's grey level; anything darker is ink
SCAN_LINE_STEP, MAX_MISSED_LINES = 1.0, 4  # between scan lines; those in a row that may fail
MIN_MODULE, MAX_MODULE = 1.1, 4.5  # the standard has 2.03
MAX_BAR_ERROR = 0.5  # modules
MIN_QUIET_MODULES, MIN_CLEAR_MODULES = 1.8, 4.5  # of white on both sides, and on one
MIN_PATCH_ASPECT = 1.7  # its length over its width; the standard asks for 2.5

# Blank pages: what reading found
MIN_WORD_CONFIDENCE, MIN_WORD_LENGTH = 0.85, 3  # for a word that counts as content
MIN_LETTERS, MIN_SURE_SHARE = 20, 0.25  # in such words, or their share of all; else pixels decide

# Blank pages: ink
BACKGROUND_FACTOR, BACKGROUND_SPAN = 4, 10.0  # the paper's tone: its reduction, and its smoothing
MIN_PAPER_TONE = 0.75  # of the paper's grey level; a darker area is ink, however large
SMOOTHING = 0.7  # pixels: the standard deviation of the blur that lessens noise
MAX_SHOW_THROUGH = 0.25  # contrast; darker ink is on this side of the paper
MAX_STROKE = 1.2  # the width of a pale stroke; wider ink is a stain, or a shape on the other side
MIN_BROAD_CONTRAST, MIN_BROAD_LENGTH = 0.1, 20.0  # of a wider stroke that counts all the same
MIN_CONTRAST = 0.025  # of a pale stroke, above the paper's grain
NOISE_QUANTILE, MIN_INK_TO_NOISE = 0.16, 4  # one standard deviation below the median; and times
PEAK_QUANTILE = 0.9  # of a mark's pixels, for its contrast
PEAK_AREA, PEAK_SHARE = 1.0, 0.6  # square millimetres of the clearest ink; the share that counts
BULK_AREA, ABOVE_BULK = 25.0, 1.1  # the same area for common ink; the factor that stands out of it
WORD_GAP, STROKE_GAP = 3.0, 0.5  # that are closed along a line of text, and across it
MIN_MARK, MIN_FAINT_MARK = 1.6, 6.0  # the length of a dark mark that counts, and of a pale one
WEAK_INK_GAP = 1.0  # from the clear ink, within which weaker ink is its fringe
MIN_INKED_LENGTH = 0.4  # the share of a pale mark's length that has ink
MIN_RULE = 12.0  # the length of a straight stroke that is no part of a letter

# Blank pages: what is not print
EDGE, MARGIN, CORNER = 3.0, 22.0, 18.0  # from the page's edge: ignored; with holes; with staples
MIN_LID_CONTRAST = 0.1  # of a solid area at the edge
MAX_LID_SPREAD = 12  # grey levels: the standard deviation of such an area, if it is no picture
MAX_FOLD_SLOPE, FOLD_SLOPE_STEP = 3.0, 0.25  # degrees
FOLD_ROW_STEP = 4  # pixels between the rows in which folds are looked for
MIN_FOLD_SHARE, MAX_FOLDS = 0.2, 30  # of the page that a fold's ink crosses; lines tested
FOLD_WIDTH, FOLD_END = 2.0, 9.0  # that is erased; how near to both edges it must show
MIN_FOLD_END = 0.35  # of its contrast, which it must keep there
MAX_SPECK, SPECK_REACH = 1.3, 1.5  # its size, and how far other ink is looked for
MIN_SPECK_COMPANY = 2.5  # times its own ink that lies near a piece of a letter
MIN_FRINGED_CONTRAST = 0.4  # of dirt whose pale fringe is erased with it
MAX_BLOT, MIN_BLOT_THICKNESS, MAX_BLOTS = 2.6, 0.42, 3  # its size; of that size; blots in a mark
MIN_STAPLE, MAX_STAPLE = 6.0, 15.0
MIN_HOLE, MAX_HOLE, MIN_HOLE_POINTS = 3.8, 10.0, 12  # diameters; points of its outline
HOLE_QUANTILE, MAX_HOLE_ERROR = 0.7, 0.11  # of those points, which are within this share of radius

# Blank pages: show-through
DETAIL_SPAN = 0.85  # of the blur that measures sharpness
MIN_SHARPNESS = 0.3  # of its contrast that this blur takes from a mark on this side of the paper
SHADE_SPAN, MIN_SHADE = 7.0, 0.35  # of the area at a mark; its mean contrast over the mark's
MAX_TRACE, MIN_TRACES = 0.06, 10  # contrast; so many illegible marks this pale are the paper's own
MIN_TRACE_LENGTH = 10.0  # of one of fewer such marks, for it to count
MIN_LINE_HEIGHT, MAX_LINE_HEIGHT, MAX_LINE_SLOPE = 1.2, 8.0, 0.03  # of a line of text
SAMPLE_LENGTH = 18.0  # of the part of a line that is read
SAMPLE_PADDING, MIN_SAMPLE_LETTERS = 0.3, 5  # of its height; fewer letters lower its legibility
MAX_READINGS, MAX_FURTHER_READINGS = 3, 5  # lines on a page, until one is mirrored, and after that
DOUBT_POWER = 4  # of each letter's probability, since mirrored text reads as fairly likely letters
MIN_LEGIBILITY, CONVINCING, MIN_MIRRORED_GAIN = 0.55, 0.85, 0.2  # means of those powers
SAME_DETAIL = 1.6  # the factor within which a mark is no clearer than a mirrored line
MIN_ODDNESS = 0.2  # the log of the factor by which a line must differ from those read, to be read
