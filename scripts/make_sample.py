"""Write docflow/sample.pdf, a made-up invoice scanned askew: `python -m scripts.make_sample`."""

from pathlib import Path

from PIL import Image

from tests.printing import bind, render, typeset, worn

TARGET = Path(__file__).resolve().parents[1] / "docflow" / "sample.pdf"
FIELDS = {
    "Invoice number": "INV-0042",
    "Invoice date": "14 March 2025",
    "Customer": "Example Cafe Ltd",
    "Due date": "13 April 2025",
}
ITEMS = [("Garden chair", 8, 64.50), ("Folding table", 2, 189.00), ("Parasol", 3, 72.25)]
COLUMN_EDGES = [60, 270, 350, 445, 535]
ROW_HEIGHT = 24


def draw_invoice(canvas):
    canvas.setFont("Helvetica-Bold", 24)
    canvas.drawString(60, 760, "Invoice")
    canvas.setFont("Helvetica", 11)
    canvas.drawString(60, 738, "Example Garden Furniture")
    for row, (key, value) in enumerate(FIELDS.items()):
        canvas.drawString(60, 690 - 20 * row, f"{key}:")
        canvas.drawString(160, 690 - 20 * row, value)
    draw_table(canvas, top=590)
    canvas.setFont("Helvetica", 11)
    canvas.drawString(60, 430, "Thank you for your order. Please pay within thirty days, and quote")
    canvas.drawString(60, 414, "the invoice number with your payment.")


def draw_table(canvas, top):
    rows = [
        ("Description", "Quantity", "Unit price", "Amount"),
        *(
            (name, str(count), f"{price:.2f}", f"{count * price:,.2f}")
            for name, count, price in ITEMS
        ),
        ("Total", "", "", f"{sum(count * price for _, count, price in ITEMS):,.2f}"),
    ]
    canvas.grid(COLUMN_EDGES, [top - ROW_HEIGHT * row for row in range(len(rows) + 1)])
    for row, (label, *numbers) in enumerate(rows):
        baseline = top - ROW_HEIGHT * row - 16
        canvas.setFont("Helvetica" if row else "Helvetica-Bold", 11)
        canvas.drawString(COLUMN_EDGES[0] + 8, baseline, label)
        for right, number in zip(COLUMN_EDGES[2:], numbers, strict=True):
            canvas.drawRightString(right - 8, baseline, number)


if __name__ == "__main__":
    (page,) = render(typeset(draw_invoice))
    TARGET.write_bytes(bind([worn(page, skew=0.4).convert("1", dither=Image.Dither.NONE)]))
