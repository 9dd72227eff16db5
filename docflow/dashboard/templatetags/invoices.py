from decimal import Decimal

from django import template

from docflow.invoices.models import Invoice
from docflow.jobs.models import Job

register = template.Library()


@register.filter
def kind(name: str) -> str:
    return name.replace("_", " ").capitalize()


@register.filter
def amount(value: str) -> str:
    """With its thousands set apart by narrow spaces, which nobody can take for a decimal mark."""
    return f"{Decimal(value):,}".replace(",", "\u202f") if value else ""


@register.filter
def first_invoices(job: Job) -> list[Invoice]:
    """One more than a job's page shows."""
    return list(Invoice.objects.filter(job=job).defer("corrected").order_by("id")[:6])
