"""NLPipe's front page: a table of counts by module and status."""

from collections import Counter, defaultdict

from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join

from analysis import nlp
from docflow.accounts.callers import client_by_token
from docflow.compat.nlpipe import wire
from docflow.jobs.models import TextQueue
from docflow.jobs.texts import queues
from docflow.nlpipe.client import DONE, ERROR, PENDING, STARTED
from docflow.web.views import protocol_view

COLUMNS = (PENDING, STARTED, DONE, ERROR)


@protocol_view(wire.refuse, "GET", "HEAD")
def index(request: HttpRequest) -> HttpResponse:
    """Totals for anyone, and its own counts for a client that is known."""
    visible = TextQueue.objects.all()
    if client := client_by_token(request):
        visible = visible.filter(namespace=client.namespace)
    totals = defaultdict[str, Counter[str]](
        Counter, {name: Counter() for name in nlp.known_names()}
    )
    for queue, counts in queues.counts(visible).items():
        for state, count in counts.items():
            totals[queue.module][wire.STATUSES[state]] += count
    rows = [[name, *(counts[status] for status in COLUMNS)] for name, counts in totals.items()]
    page = format_html(
        "<!doctype html><title>docflow</title><table>\n<tr>{}</tr>\n{}\n</table>\n",
        format_html_join("", "<th>{}</th>", ([name] for name in ["Module", *COLUMNS])),
        format_html_join("\n", f"<tr>{'<td>{}</td>' * (len(COLUMNS) + 1)}</tr>", rows),
    )
    return wire.reply(page, media_type="text/html")
