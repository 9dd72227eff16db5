"""The tuned numbers for reading PDF pages. An em is the font size of the text in question."""

# Memory. PDFium and pikepdf keep all that they have parsed until the file is closed.
BYTES_BEFORE_REOPENING = 16 * 1024**2  # of the file, read before it is reopened
PAGES_BEFORE_REOPENING = 100  # pages read before it is reopened
XOBJECT_COST = 200  # bytes charged against the content limit for each `Do` operator

# Choosing between a page's own text and OCR
MAX_PLACEHOLDER_LENGTH = 1500  # characters on the placeholder page of an XFA form
MIN_SCAN_COVER = 0.7  # the share of a scanned page that images cover
MAX_STAMP_WORDS = 60  # words; with more, text over an image makes a digital page
CHECKED_WORDS = 16  # words of a doubtful font that are compared with their OCR
MIN_SIMILARITY = 0.5  # difflib's ratio between those words and their OCR, for a good font
MIN_OVERRULING_CONFIDENCE = 0.75  # mean confidence of OCR that may overrule the file's text
MIN_REPLACING_CONFIDENCE = 0.5  # mean confidence of OCR that may replace an old text layer
REGION_MARGIN = 12.0  # points; regions this close together are read as one

# Text that a viewer does not show
MIN_COVER = 3.0  # points; a thinner shape hides no letter
MIN_COVER_ALPHA = 200  # out of 255; text shows through a more transparent shape
MIN_CONTRAST = 24  # out of 255; text that is closer to its background's colour is rendered to see
MAX_CLIPPED_SHARE = 0.3  # of a text's height may be cut off each side without hiding a letter
VISIBILITY_SCALE = 2.0  # pixels per point of the renderings that are compared
MAX_COMPARISONS = 4  # renderings, for texts that are printed in the same place
MIN_DOUBLED_SHIFT = 0.25  # widths between two equal glyphs; less makes one of them bold
MAX_BAND_SHIFT = 0.1  # points between the starts of a clipped text and its copy in another band
MIN_VISIBLE_CHANGE = 6  # out of 255, in any colour channel
MIN_VISIBLE_EXTENT = 0.35  # of a character's box; less is a sliver beside what covers it
MIN_WHITE_TEXT = 1.5  # points of font size; smaller white text is seen on no background
MIN_ERASED_EDGES = 40  # preview pixels under a box on a scan, about two letters
MIN_SLICED_PIXELS, MAX_SLIVERS = 8, 0.45  # down a character; the share of its rows that shows
MIN_JUDGED_PIXELS = 4  # across a character, for its visible extent to be measured

# Watermarks and stamps
MIN_WATERMARK_SCALE, LARGE_WATERMARK = 2.0, 36.0  # times the usual font size, or points
MIN_TINT, MAX_TINT = 0.02, 0.42  # the darkness of a pale colour, where black is 1
MIN_OVERPRINTED_SHARE = 0.3  # of a watermark's words lie over other text
SAME_SIZE = 0.8  # the ratio between font sizes that are about equal

# Fonts whose text extracts wrongly
SAMPLE_WORDS = 120  # words examined in each font
MAX_UNMAPPED_SHARE = 0.25  # of the characters may be private-use or replacement characters
MAX_LIGATURE_SHARE = 0.1  # of them; more are too many to be only ligatures and signs
MAX_ACCENTED_SHARE = 0.6  # of the characters may be accented Latin letters
MIN_COMMON_SHARE = 0.42  # of the letters are "aeinorst": over half in prose, a third if shuffled
MIN_VOWEL_SHARE = 0.24  # of the letters are vowels
SHORT_SAMPLE = 24  # letters; half as many are the least that is judged
SHORT_LEEWAY, MEDIUM_LEEWAY = 0.6, 0.85  # factors on both shares, under one and three short samples
MAX_SYMBOL_SHARE = 0.25  # of the characters may be ASCII symbols
MIN_SYMBOLS, MIN_WORD_SYMBOLS = 5, 3  # distinct symbols in suspect text, or in a suspect word
MIN_MEAN_WIDTH = 0.15  # nominal ems; the narrowest letters are half as wide as the mean
MIN_IDEOGRAPH_WIDTH = 0.75  # ems

# Single glyphs that extract wrongly
MIN_LIGATURE = 0.36  # ems of width and height; brackets are narrower and accents lower
MAX_FLAT_GLYPH = 0.3  # ems of height; every letter and digit is taller
MIN_ICON = 0.85  # ems of height; no letter is so tall
GLYPH_PIXELS = 64  # to the em, when a glyph is rendered to be read
MAX_GLYPH_READINGS = 3  # words in which OCR tries to read one glyph
MIN_GLYPH_PROBABILITY = 0.7  # of OCR's reading of it
SYMBOL_CONFIDENCE = 0.9  # of a word with a character that was read from its shape

# Dashes, bullets, boxes, ticks and crosses
MAX_DASH_ASPECT = 0.25  # height over width
MAX_BRACKET_ASPECT = 0.28  # width over height
MAX_SYMBOL_ASPECT, MAX_FRAME_ASPECT = 1.8, 1.15  # the longer side over the shorter
SOLID_SHARE, MAX_STROKE_SHARE, STRAY_SHARE = 0.88, 0.7, 0.02  # of a symbol's box that is inked
FRAME_SHARE = 0.22  # of a box's width holds its border and shadow, on each side
MIN_TICK = 4.0  # points of width and height, for a drawn tick
MAX_TICK_PARTS, MAX_TICK_SEGMENTS = 3, 60  # paths in a drawn tick, and segments in each
MAX_TICK_OFFSET = 1.0  # ems between the middles of a tick and of the text in its row
MAX_TICKS = 400  # on a page; more small drawings are a chart's points

# Characters and words
MIN_BOLD_WEIGHT = 600  # on the usual scale of font weights, where 400 is regular
WORD_GAP = 0.14  # ems; the tightest word spaces are 0.2, and kerning stays under 0.1
MAX_TRACKING = 0.55  # ems; letters further apart are separate, as in a comb field
MIN_TRACKING, MAX_TRACKING_CHANGE = 0.05, 0.1  # ems between spaced-out letters, and above that
MIN_COLLISIONS = 3  # overlapping words that show two lines to be printed over each other
MAX_BACKWARD_STEP = 1.5  # ems; a ligature's letters share a box, and so step back
MAX_SLANT = 0.05  # the slope of a baseline that still counts as horizontal or vertical
ASCENT, DESCENT = 0.78, 0.22  # ems that a word's box extends above and below its baseline
MIN_TYPE3_GLYPH, MAX_TYPE3_GLYPH = 0.4, 2.5  # ems of height that confirm a Type 3 font's size
MAX_ASCENT = 3  # ems; a Type 3 font that is drawn in pixels reports many more
TALLEST_GLYPH = 0.8  # ems assumed for the tallest nearby glyph if the size is not confirmed
FRAGMENT_GAP = 1.0  # ems; a wider gap ends a fragment
MIN_TIGHT_RUN = 3  # gaps between letters, whose median shows that they are set tight
TOUCHING = 0.04  # ems; text items this close are one word that was drawn in two operations
MAX_OVERPRINT_SHIFT = 0.15  # ems between the two copies of text that is printed twice for bold
SAME_ROW = 0.12  # ems between baselines that count as one
MAX_SCRIPT_SHIFT, MAX_SCRIPT_OVERLAP = 0.55, 0.3  # ems that a superscript moves up, and back
MAX_SCRIPT, MAX_SCRIPT_GAP = 0.9, 0.3  # ems of its base: a superscript's size, and its distance
MIN_RAISING, MIN_LOWERING = 0.18, 0.08  # ems that a superscript and a subscript leave the baseline
MAX_MARK_SHIFT, MAX_MARK_LENGTH = 0.8, 3  # ems of rise, and digits, of a footnote mark or cents
MIN_DROP_CAP, MIN_DROP_CAP_SCALE = 16.0, 2.0  # points, and times the size of the text beside it
MAX_STRIKE_OFFSET, MAX_STRIKE_REACH = 0.17, 3.0  # ems, and points, off the middle of a word's box
MAX_STRIKE_WIDTH, MAX_STRIKE_EMS = 6.0, 0.35  # points, and ems, across the box of a line
MIN_STRUCK_SHARE = 0.6  # of a word's width
MAX_STRIKE_OVERHANG = 1.5  # ems by which a line may be longer than the words that it strikes out
MAX_IDEOGRAPH_GAP = 0.35  # ems between Chinese or Japanese characters of one word
MIN_SIDEWAYS_WORDS = 0.75  # the share of a page's words that makes it a sideways page
MIN_BULLET, MAX_BULLET = 2.0, 5.4  # points; above a joint of two rules, and below a checkbox
MAX_BULLET_SKEW = 0.2  # the difference between a bullet's height and width, in widths
MAX_BULLET_GAP, MAX_BULLET_OFFSET = 1.5, 0.7  # ems before its line, and own heights off its middle
FIELD_FONT_SIZE = 10.0  # points, assumed for the value of a form field
FIELD_LETTER_WIDTH, FIELD_LEADING = 0.5, 1.15  # ems, assumed likewise
SAME_PLACE = 3.0  # points within which a rule or mark found by OCR is one that is drawn
MAX_DUPLICATE_AREA = 4  # times the area of an OCR word, for a digital word that it repeats
BAND = 20.0  # points; the height of the bands by which words and shapes are indexed

# Rules, shades and figures
MAX_LINE_DRIFT = 0.7  # points by which a horizontal or vertical line may deviate
MIN_WHITE = 250  # out of 255, in every colour channel
MAX_HAIRLINE = 2  # points; a thinner filled rectangle is known by its box alone
MIN_STRAIGHT_SHARE = 0.6  # of the perimeter of a box with rounded corners
MAX_SEGMENTS = 50_000  # in a path; a longer one is a map or a plot, and is not taken apart
MAX_ROUGH_SEGMENTS = 200  # the same, when only the reading order needs the path
MIN_RULE_LENGTH, MAX_RULE_WIDTH = 3.0, 3.5  # points
MAX_CELL_PADDING = 7.5  # points between the side of a shaded cell and its text
MAX_JOINT = 1.0  # points of gap in a border that is drawn cell by cell
MIN_FIGURE_SIDE, MAX_FIGURE_GAP = 24.0, 12.0  # points; the gap is between its shapes
MIN_FIGURE_POINTS = 12  # path points; an arrow or the diagonal of a table cell has fewer
BACKGROUND_SHARE = 0.9  # of the page; a fill or an image that covers more is its background

# Checkboxes
MIN_CHECKBOX, MAX_CHECKBOX = 5.5, 22.0  # points of width
MIN_CHECKBOX_ASPECT, MAX_CHECKBOX_ASPECT = 0.8, 1.25  # height over width
MIN_FORM_WORDS = 80  # on a page whose one figure is not taken for a drawing
MIN_RULED_ASPECT, MAX_RULED_ASPECT = 0.7, 1.9  # the same, for a box between four rules
MAX_LABEL_DISTANCE, MAX_FORM_RULES = 120.0, 2000  # points to a word in its row; more make a drawing
REGISTRATION_MARGIN = 12.0  # points at the page's edge, which hold a printer's marks
MAX_TICK = 1.5  # times the largest checkbox
MIN_TICKED_SHARE = 0.4  # of a box or of a drawing over it, whichever is smaller, lies in both
MAX_BORDER, MIN_BORDERS = 1.6, 0.6  # points, of one border and of two opposite ones together
MIN_PALE = 215  # out of 255; so light a fill is an empty box's background, not a legend's colour
OUTLINED_CONFIDENCE, SOLID_CONFIDENCE, BULLET_CONFIDENCE = 0.95, 0.9, 0.7  # by kind of checkbox

# Images and outlines that may hold text
MIN_PICTURE_LENGTH, MIN_PICTURE_BREADTH = 24.0, 5.0  # points; smaller ones are icons and rules
MAX_GLYPH_GAP = 10.0  # points between the images of the characters of a line
MIN_DOCUMENT_AREA = 1500.0  # square points, for a picture whose every word counts
MIN_LETTERING_CONFIDENCE = 0.9  # per letter, of the best word of a line in a logo or chart
MIN_UNREAD_LETTERS = 5  # different ones in a doubtful line of a picture; hatching gives fewer
LIKELY_LETTERING, MIN_LIKELY_LETTERS = 0.7, 3  # with this confidence per letter, so few will do
MIN_BACKGROUND_LINES = 3  # that lie across the page's text, in a picture of security print
MAX_LOGO_WORDS = 8  # more make a picture of a document
MAX_LETTERING_SIDE = 1400  # pixels along such a picture, when it is rendered for OCR
MIN_LETTER_HEIGHT, MAX_LETTER_HEIGHT = 2.0, 100.0  # points, for a letter drawn as a path
MIN_LETTER_SEGMENTS, MAX_LETTER_SEGMENTS = 7, 150  # path segments; a rectangle has five
MIN_PEN_SEGMENTS, MAX_PEN_LETTER = 250, 48.0  # in a letter written with a stylus; its points across
MAX_STRAIGHT_SEGMENTS = 20  # in a letter without curves
MIN_WORD_SEGMENTS = 80  # path segments in a word; ten times as many may be a paragraph
MIN_LETTER_SHAPES = 4  # distinct shapes in a word; the dots of a chart are all alike
MIN_OUTLINES_WIDTH, MAX_OUTLINE_GAP = 30, 13.0  # points; the gap is between letters
STRIP_WIDTH = 40  # preview pixels, about one word
MIN_EDGE_CONTRAST = 28  # grey levels between ink and paper, after blurring by a scanner
RULE_REACH = 9  # preview pixels; an edge that extends so far up and down is a rule
SPARSE_ROW, DENSE_ROW = 6, 38  # the share of edges, out of 255, in a row with a few or many strokes
LINE_HEIGHTS = range(4, 40)  # preview pixels
MIN_TEXT_ROWS = 15  # pixel rows of text summed over all strips, about one short word
MIN_TEXT_SHARE = 0.64  # of a picture's strokes; documents have 0.65 to 1, charts and maps less
MIN_SIDEWAYS_SHARE = 0.8  # the same, for a picture that is pasted in sideways
MIN_SIDEWAYS_SIDE = 450  # preview pixels; only scans and wide tables are pasted in sideways

# Rendering
VECTOR_SCALE, MIN_SCALE = 300 / 72, 1.0  # pixels per point for OCR, of vector text and of images
PREVIEW_SCALE, MAX_PREVIEW_SIDE = 100 / 72, 2000  # pixels per point, and pixels
COMPARISON_SIDE = 600  # pixels along a page that is rendered to see whether text is hidden
MAIN_IMAGE_SHARE = 0.1  # of the area under images; a sharp little logo sets no resolution
MAX_PIXEL_ASPECT = 4  # the ratio between an image's two resolutions; a gradient has far more

# Whether a page's tags are sound
MAX_UNTAGGED = 0.2  # share of the page's words that are neither tagged nor artifacts
MAX_BACKWARD = 0.08  # share of the blocks that lie above the one before them
MAX_RISE = 60.0  # points by which such a block may do so
RECENT_BLOCKS = 3  # those before a block that are checked for lying under it
MIN_CUT_SENTENCES = 2  # blocks that continue a sentence, from which paragraphs are in doubt
MAX_CUT_SENTENCES = 0.25  # such blocks for each line break inside a block
MIN_PROSE_WORDS = 4  # words in a block whose sentence may have been cut
MAX_HEADING_WORDS = 40  # a longer "heading" is a paragraph; so is a sentence half as long
MAX_CELL_WORDS = 300  # a table with more in one cell lays out the page
MAX_CELL_GAP = 2.5  # ems between two words of a cell
MAX_CELL_OVERLAP = 3.0  # points by which the text of neighbouring rows or columns may overlap
MAX_TAGGED_CELLS = 100_000  # places in one table's grid on one page
MAX_ADOPTION_TESTS = 200_000  # untagged words times blocks

# Words of a faulty font that the OCR of their region missed
MISSED_REACH = 10  # heights to the centre of a word that may cover one
MAX_MISSED_WORDS, MIN_MISSED_CONFIDENCE = 200, 0.1  # different ones read on a page; to keep one
