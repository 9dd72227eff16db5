"""Python runs this at start-up. In an engine child, it makes each page's text an order."""

import sys

if any("docflow.workers.child" in word for word in sys.orig_argv):
    from orders import obey

    from docflow.pipeline import steps

    read_page = steps.read_page

    def read_and_obey(*arguments):
        data = read_page(*arguments)
        obey(steps.decode_page(data).page.text)
        return data

    steps.read_page = read_and_obey
