"""Turn invoices, credit notes and receipts into checked records. See docs/invoices.md."""
