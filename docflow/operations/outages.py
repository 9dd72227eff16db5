"""The dashboard's answer while the database is away. The other doors have shapes of their own."""

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from docflow.database import OUTAGES
from docflow.jobs.refusals import refusal_for

# No template of the dashboard's, since those ask the database who is logged in.
PAGE = """<!doctype html><html lang="en"><title>docflow is unavailable</title>
<h1>docflow cannot reach its database</h1><p>Accepted jobs are kept. Try again in a moment."""


class OutagePage(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OUTAGES):
            return None
        refusal = refusal_for(error)
        return HttpResponse(PAGE, status=refusal.status, headers=refusal.headers)
