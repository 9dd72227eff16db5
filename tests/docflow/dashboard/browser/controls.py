PHONE = {"width": 375, "height": 700}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)
