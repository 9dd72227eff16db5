"""Say from its label what an amount may be, with a weight for each role."""

from typing import Literal

from analysis.invoices.terms import Concepts

Role = Literal[
    "total",
    "net",  # or any subtotal
    "tax",
    "due",
    "payment",
    "change",
    "discount",
    "charge",
    "rounding",
    "withheld",
    "commission",
    "previous",
    "aside",  # a sum carried forward, or an amount that is printed for information
]
Roles = dict[Role, float]

_SUMS = {"total", "sub", "amount", "due", "gross", "net", "balance"}
_NOT_MONEY = {"tax_id", "contact", "page", "date", "time", "number"}
# The concepts that settle the role, unless the label is of a sum that includes or excludes them.
_PARTS: dict[str, Role] = {
    "withheld": "withheld",
    "commission": "commission",
    "discount": "discount",
    "tip": "charge",
    "charge": "charge",
}


def roles_of(label: Concepts) -> Roles:
    """A weight of 1 is that of a plain "Total" for the total."""
    is_sum = bool(label & _SUMS)
    if label & {"aside", "carry"} and not ("due" in label and "excl" in label):
        return {"aside": 1.0, "discount": 0.3} if "discount" in label else {"aside": 1.0}
    if label & _NOT_MONEY and not is_sum:
        return {}
    if "change" in label:
        return {"change": 1.0}
    if "previous" in label:
        return {"previous": 1.0}
    if "round" in label:
        return {"total": 1.2, "rounding": 0.5} if label & {"total", "due"} else {"rounding": 1.0}
    if label >= {"base", "rate"} and not is_sum:  # tills print the base or the tax after this
        return {"net": 1.1 if "tax" in label else 0.9, "tax": 0.5}
    if "tax" in label and "withheld" not in label:
        return _tax_roles(label, is_sum)
    for concept, role in _PARTS.items():
        if concept in label:
            if is_sum and label & {"incl", "excl", "net", "due", "sub"}:
                return _sum_roles(label - {"incl", "excl"}, 0.8) | {"net": 0.6}
            return {role: 1.0, "total": 0.5, "net": 0.4} if "total" in label else {role: 1.0}
    if "paid" in label and "due" not in label and "balance" not in label:
        return {"payment": 1.0, "total": 0.6 if label & {"total", "amount"} else 0.2}
    return _sum_roles(label, 0.4 if "count" in label else 1.0)


def _tax_roles(label: Concepts, is_sum: bool) -> Roles:
    if label & {"excl", "base", "net"} and not label & {"incl", "due"}:
        return {"net": 1.1, "total": 0.2}
    if "incl" in label or "gross" in label:
        if "contained" in label:
            return {"tax": 1.0, "total": 0.6 if is_sum else 0.3}
        if "sub" in label:
            return {"total": 0.6, "net": 0.3}
        # After "Total including tax" some tills print the total, and others the tax.
        roles: Roles = (
            {"total": 1.2, "tax": 0.4, "net": 0.1} if is_sum else {"tax": 0.9, "total": 0.5}
        )
        return {**roles, "due": 1.0} if "due" in label else roles
    roles = {"tax": 1.2 if "total" in label else 1.0}
    return {**roles, "net": 0.3} if "sub" in label else roles


def _sum_roles(label: Concepts, scale: float) -> Roles:
    roles: Roles = {}
    if "due" in label:
        roles = {"due": 1.0, "total": 1.0 if "total" in label else 0.8}
    elif "balance" in label:
        roles = {"due": 0.6, "total": 0.5, "change": 0.3}
    elif "sub" in label:
        roles = {"net": 0.9, "total": 0.2}
    elif "base" in label or ("excl" in label and label & _SUMS):
        roles = {"net": 0.9}
    elif "net" in label:
        # In much of Asia the "net total" is what is left to pay after tax and rounding.
        roles = {"net": 1.0, "total": 0.6 if label & {"total", "amount"} else 0.2, "due": 0.3}
    elif label & {"gross", "final", "incl"} and label & _SUMS:
        roles = {"total": 1.2 if label & {"total", "amount"} else 0.9, "net": 0.2}
    elif label & {"total", "amount"} and label & {"invoice", "credit", "receipt"}:
        roles = {"total": 1.2}
    elif "total" in label:
        roles = {"total": 1.0, "net": 0.4}
    elif "amount" in label:
        roles = {"total": 0.45, "net": 0.2}
    return {role: weight * scale for role, weight in roles.items()}
