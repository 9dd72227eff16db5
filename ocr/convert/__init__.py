"""Turn Office files, mail, archives, HTML and text into one PDF, which is then read like any.

`unpacking` finds the documents in a file, `merging` gives each its pages and joins them, and
`document` reads the result. Office files get their pages from LibreOffice (`office`), and text
gets them from `typesetting`.
"""
