"""The dashboard's answer while the database is away. The other doors have shapes of their own."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from docflow.database import OUTAGES
from docflow.jobs.refusals import refusal_for


class OutagePage(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OUTAGES):
            return None
        refusal = refusal_for(error)
        page = render_to_string("dashboard/outage.html")
        return HttpResponse(page, status=refusal.status, headers=refusal.headers)
