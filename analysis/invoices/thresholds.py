"""The tuned numbers of invoice reading."""

from decimal import Decimal

# Checks.
MAX_PRICE_ROUNDING = Decimal("0.01")  # share of an amount that a rounded unit price may explain
MAX_TAX_ROUNDING = Decimal("0.03")  # by how much a tax may differ from its rate times its base
MIN_WHOLE_TAX = 100  # from which a tax on a whole amount may be rounded to a whole unit
MAX_ROUNDED_CENTS = 3  # by how much a sum of rounded items may miss the net amount
MAX_TAX_SHARE = Decimal("0.35")  # of the total
MAX_TAXABLE_PARTS = 10  # items; with more, some choice of them fits almost any tax
MAX_DAYS_AHEAD = 31  # by which an invoice's date may lie in the future
MAX_DAYS_TO_PAY = 400  # from the date to the due date
EARLIEST_YEAR = 1990

# Rows and words. Distances are in heights of the text.
MIN_ROW_OVERLAP = 0.45  # share of the taller text's height that two texts of one row have in common
MIN_PHRASE_GAP = 1.0  # between two phrases of a row
MIN_SPACED_LETTERS = 4  # single letters in a row that are one letter-spaced word
MIN_FUZZY_LETTERS = 5  # in a scanned word that may have one letter wrong
MAX_WORD_LETTERS = 40  # in a word that is looked up
MAX_LINE_GAP = 1.6  # between two lines of a block, or a label and the value under it
MAX_CELL_GAP = 0.7  # between two lines of one cell or name
MAX_TABLE_GAP = 2.5  # between two rows of a table

# Labels. A weight of 1 is that of a plain label, such as "Total" for the total.
MAX_LABEL_WORDS = 7
MAX_ROWS_TO_LABEL = 3  # from a value up to its label; other columns add rows between them
MAX_PHRASES_TO_LABEL = 4  # from an amount back to its label
MAX_SUMMARY_ROWS = 7  # from an amount up to its column's heading
UNKNOWN_WORD_COST = 0.25  # a label's weight is divided by 1 plus this for each unknown word
ABOVE_WEIGHT = 0.9  # of a label above a number or a date, against one before it
LONG_LABEL_WEIGHT = 0.5  # of a sentence before an amount that starts with "Total"
SENTENCE_WEIGHT = 0.6  # of the words before an amount in running text
HEADING_WEIGHT = 0.85  # of a label above an amount, against one before it
WHOLE_NUMBER_WEIGHT = 0.4  # of the label of a bare whole number, where other amounts have cents
BREAKDOWN_WEIGHT = 0.9  # of a base and a tax that a rate in their row connects
SURE_LABEL = 0.75  # weight from which a label is believed without arithmetic
MIN_TOTAL_LABEL = 0.4  # weight below which an amount is not labelled as a total
MIN_TAX_LABEL = 0.55  # weight of a tax that no arithmetic supports
MIN_SUMMARY_LABEL = 0.6  # weight that keeps a row out of the items
MIN_HEADING_SHARE = 0.3  # of a row's words that must be known headings
HEADING_CONCEPTS = frozenset(
    {"description", "count", "price", "unit", "amount", "total", "tax", "net", "gross", "base"}
    | {"rate", "discount", "code"}
)

# The choice of the total. Scores are added up.
TOTAL_LABEL_SCORE = 3.0  # times the weight of its label
TAX_EQUATION_SCORE = 2.0  # a net amount and a tax add up to it
STEP_EQUATION_SCORE = 1.5  # a sum and adjustments lead to it, or it leads to the amount due
LABEL_IN_EQUATION = 0.4  # times the weights of the labels of that net amount and that tax
PAYMENT_SCORE = 1.5  # what was paid, less the change, equals it
INCLUDED_TAX_SCORE = 1.2  # a tax is the printed rate's share of it
REPEAT_SCORE = 0.4  # it is printed again
LARGEST_SCORE = 0.7  # no amount that is labelled as a total is larger
WRONG_RATE_COST = 1.0  # the tax is not its printed rate of the net amount
STEP_COST = 0.15  # for each adjustment that an equation needs
SUBTOTAL_COST = 4.0  # it leads to a later total
MIN_TOTAL_SCORE = 1.2  # below which no total is given
MIN_TOTAL_MARGIN = 1.0  # over an unexplained rival, below which the total is doubtful

# Limits on the search, which keep its time linear in the size of the document.
MAX_CANDIDATES = 12  # for each role
MAX_UNLABELLED_CANDIDATES = 4  # for the total
MAX_TAX_CANDIDATES = 16
MAX_TAX_RATES = 5  # on one invoice
MAX_STEPS = 5  # adjustments between two sums
MAX_UNKNOWN_STEPS = 2  # of those that have no known label
MAX_PARTS = 3  # sums that make up the total
MAX_COLUMNS = 24  # of amounts
MAX_DATES = 50  # that are compared with each other
MAX_NUMBERS_IN_TAX_ROW = MAX_NUMBERS_IN_ITEM = 10
MAX_WHOLE_DIGITS = 8  # more digits without a separator are a code
MAX_TAX_RATE = 28  # per cent
MAX_ROWS_BETWEEN_TAXES = 4  # two lines of one breakdown

# Items.
MAX_HEADING_OFFSET = 1.5  # by which a number may miss its column's heading
MIN_COLUMNS = 3  # of headings; fewer phrases than that are headings that have run together
MIN_CELL_OVERLAP = 0.2  # share of a row's height by which another row of the same item overlaps it
MAX_TILL_QUANTITY = 100  # a larger number before an item's name is its code
MAX_CHARACTERS_AFTER_PRICE = 5  # on a till roll
MAX_DESCRIPTION_ROWS = 4  # under an item's first row
MIN_ITEMS_TO_SKIP_ONE = 2  # in a column that adds up only without one of its amounts

# Numbers and dates. The label "Invoice number" scores 3.
MIN_CODE_SCORE = 0.9
SURE_CODE_SCORE = 1.2  # below which a number is doubtful
MIN_DATE_SCORE = 0.6  # below which it is only the date of a delivery or an item
MAIL_DATE_SCORE = 0.65  # just under that of the date of a payment or an order
MIN_DUE_SCORE = 1.0
BARE_DEADLINE_SCORE = 1.2  # of a due date whose whole label is "By"
MIN_DATE_MARGIN = 0.15  # over a different date, below which the best one is doubtful
MIN_CODE_MARGIN = 0.35  # the same for a number
LISTED_COST = 1.5  # for a value whose label is repeated under it with other values
LATENESS_COST = 0.3  # for each page's height between the top of the first page and a value
MIN_UNCONFIRMED_CONFIDENCE = 0.8  # of a scanned number that is printed only once
MIN_DATE_CONFIDENCE = 0.6  # the same for a date, in which a misread separator does no harm
USUAL_DAYS_TO_PAY = (7, 8, 10, 14, 15, 20, 21, 28, 30, 31, 45, 60, 90)

# The parties.
MAX_NAME_WORDS = 9
MAX_SIZE_DIFFERENCE = 0.1  # share by which the type of two lines of one name may differ
MAX_LOGO_DIFFERENCE = 0.3  # the same, where the two lines are also printed together elsewhere
MIN_RELATIVE_SIZE = -0.3  # the lowest degree of the clue "large", which small print gets
MAX_NAME_GAP = 3.5  # between two words of a scanned name
MAX_BLOCK_ROWS = 6  # from a party's label or name to the end of its address
MAX_FIRST_LINE_GAP = 4.0  # between a party's label and the first line under it
MAX_VALUE_GAP = 10  # between a party's label and the name beside it
MAX_POSTCODE_LENGTH = 17  # characters after a town, with its state; more is a whole address
MAX_ADDRESS_LINES = 4
MAX_HEADER_ROWS = 100  # at each end of an invoice, in which the supplier's name is counted
RECEIPT_HEAD_ROWS = 5
TOP_DECAY = 0.8  # by which the clue "top" falls with each row
MIN_SUPPLIER_SCORE = 0.3
MIN_LEGAL_NAME_SHARE = 0.5  # of the best name's score, from which its legal name replaces it
SURE_SUPPLIER_SCORE = 2.0  # below which the supplier is doubtful
MIN_NAME_MARGIN = 0.3  # over another name, below which the supplier is doubtful
MIN_FIRM_MARGIN = 0.7  # the same over a firm's name, for a name that has no legal form
MIN_NAME_CONFIDENCE = 0.5  # of a scanned name that is printed only once
MIN_SENTENCE_WORDS = 4  # in a slogan or a notice, which is no name
# Without one of these clues, a supplier is doubtful whatever its score.
SUPPORTING_CLUES = (
    "labelled_supplier",
    "legal_form",
    "business",
    "web_domain",
    "mail_domain",
    "repeated",
    "address_below",
    "address_beside",
    "contact_below",
)
# These tell the issuer from the buyer. Without one, no other likely name may stand before it.
ISSUER_CLUES = ("labelled_supplier", "web_domain", "mail_domain", "address_beside", "repeated")
SUPPLIER_WEIGHTS = {
    "labelled_supplier": 5.0,
    "labelled_buyer": -5.0,
    "also_buyer": -4.0,  # the same name stands under a label for the buyer
    "top": 2.2,
    "top_of_receipt": 1.5,
    "large": 1.2,
    "legal_form": 2.0,
    "business": 0.8,
    "web_domain": 3.0,
    "mail_domain": 1.5,  # which may be the buyer's
    "address_only": -0.8,  # an address with no telephone or tax number, as in an envelope's window
    "abroad": -1.5,  # the same with a country, which few suppliers leave at that
    "repeated": 0.7,
    "address_below": 0.8,
    "address_beside": 2.0,  # as in the return address over the window, or in a footer
    "contact_below": 0.8,
    "addressed": -3.0,  # Mr or Ms
    "within_address": -1.5,
    "other_label": -2.5,  # it is the value of a field such as "Cashier:"
    "bank": -2.0,
    "other_words": -1.5,  # the share of its words that are labels
    "lower_case": -1.5,
    "sentence": -3.0,
    "short": -1.2,
    "second_in_row": -1.0,
    "part_of_address": -2.5,
    "in_item": -2.0,
    "unclear": -2.5,  # 1 less its words' mean confidence
}

# What is an invoice.
MAX_WORDS_BEFORE_TITLE = 2  # in its phrase, as in "Official Billing Invoice"
MAX_UNKNOWN_IN_TITLE = 4  # words
TITLE_SIZE_STEP = 2.5  # points; titles that differ by less are equally prominent
MAX_TILL_WIDTH = 58  # characters in a row of a till roll
STRAY_ROW_SHARE = 0.18  # of its rows, which may be wider, such as a caption beside the paper
MAX_SENTENCE_SHARE = 0.15  # of a till roll's rows
MAX_UNTITLED_WORDS = 300  # in a document that has no title
MAX_WORDS_AFTER_TOTAL = 2  # in its phrase; with more it stands in a sentence
MIN_INVOICE_SCORE = 4.0
INVOICE_WEIGHTS = {
    "title": 2.0,
    "number": 1.0,
    "total": 1.5,
    "tax": 1.5,
    "payment": 1.5,
    "date": 0.5,
    "till_roll": 2.0,
    "till_words": 0.5,
    "till_sums": 1.5,
    "stay": 2.5,
    "items": 0.5,
    "tax_id": 1.0,
    "prose": -1.0,
    "total_in_prose": -3.0,
}

# Grouping pages.
MIN_GROUPING_NUMBER_SCORE = 1.7  # of a number that tells one invoice from the next
MIN_COPY_SHARE = 0.9  # of their distinct words that a page and its copy have in common
MAX_INVOICE_PAGES = 200  # that are held in memory and read as one invoice
