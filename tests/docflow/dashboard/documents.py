"""Documents that give the viewer something to show."""

import io

import pikepdf

ITEMS = [
    ("Item", "Quantity", "Price", "Amount"),
    ("Garden chair, teak", "7", "129.00", "903.00"),
    ("Parasol, three metres", "2", "148.25", "296.50"),
    ("Seat cushion", "10", "8.50", "85.00"),
]
FIELDS = [("Invoice number:", "INV-2041"), ("Date:", "12 March"), ("Order:", "PO-7731")]
COLUMNS = [60, 260, 350, 440, 535]


def invoice(canvas):
    canvas.setFont("Helvetica-Bold", 22)
    canvas.drawString(60, 770, "Invoice")
    canvas.setFont("Helvetica", 12)
    for row, (key, value) in enumerate(FIELDS):
        canvas.drawString(60, 730 - 22 * row, f"{key} {value}")
    canvas.grid(COLUMNS, [650 - 26 * row for row in range(len(ITEMS) + 1)])
    for row, cells in enumerate(ITEMS):
        canvas.setFont("Helvetica" if row else "Helvetica-Bold", 12)
        for left, text in zip(COLUMNS, cells, strict=False):
            canvas.drawString(left + 8, 633 - 26 * row, text)
    canvas.drawString(
        60, 505, "Thank you for your order. It will leave our warehouse early next week."
    )


def locked(pdf, password):
    buffer = io.BytesIO()
    with pikepdf.open(io.BytesIO(pdf)) as document:
        document.save(buffer, encryption=pikepdf.Encryption(user=password, owner=password))
    return buffer.getvalue()
