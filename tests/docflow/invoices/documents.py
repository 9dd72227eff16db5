"""An invoice as a supplier prints it."""

ITEMS = [
    ("Garden chair, teak", "7", "129.00", "903.00"),
    ("Parasol, three metres", "2", "48.50", "97.00"),
]


def printed(number, total="1,200.00", supplier="Harbour Garden Supplies Ltd"):
    """A page for `typeset`. Its net and its tax add up to 1,200.00."""

    def draw(canvas):
        def row(y, text, *figures):
            canvas.drawString(60, y, text)
            for right, figure in zip((535, 450, 360), reversed(figures), strict=False):
                canvas.drawRightString(right, y, figure)

        canvas.setFont("Helvetica-Bold", 16)
        row(780, supplier)
        row(700, "Invoice")
        canvas.setFont("Helvetica", 11)
        row(762, "12 Quay Street, Bristol BS1 4DJ")
        row(675, f"Invoice number: {number}")
        row(659, "Invoice date: 12 March 2025")
        row(610, "Description", "Quantity", "Unit price", "Amount")
        canvas.line(60, 603, 535, 603)
        for index, item in enumerate(ITEMS):
            row(585 - 20 * index, *item)
        totals = ("Subtotal", "1,000.00"), ("VAT 20%", "200.00"), ("Total GBP", total)
        for index, pair in enumerate(totals):
            row(520 - 20 * index, "", *pair)

    return draw
