"""The tuned numbers of the writers."""

# Markdown and prose.
CHECKBOX_REACH = 12  # box widths from a checkbox to the line that it belongs to
SHORT_LINE_WORDS = 4  # words; a line with no more stands alone, as in an address

# Spreadsheets.
DOUBTFUL = 0.8  # confidence below which a cell is coloured for a person to check
MAX_NOTES = 2000  # coloured cells that get a note with the reason; notes are held in memory
MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH = 8, 60  # characters
MAX_CELLS_IN_MEMORY = 100_000  # cells; a larger workbook is streamed through temporary files
