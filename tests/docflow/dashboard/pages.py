"""Fill in a page's form as a browser would, with its hidden fields and its CSRF token."""

import lxml.html


def opened(browser, address):
    """The values that the page's main form would send if nothing were edited."""
    page = lxml.html.fromstring(browser.get(address).text)
    form = page.xpath("//form[contains(@id, '_form')] | //main//form[not(@hidden)]")[0]
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value)
    return values


def without(values, name):
    return {other: value for other, value in values.items() if other != name}
