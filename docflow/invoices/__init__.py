"""Keep the invoices that jobs found, for people to review and export. See docs/review.md."""
