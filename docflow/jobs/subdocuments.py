"""The documents in a job's file, as the dashboard lists them and as search names them."""

from collections.abc import Iterable

from django.db.models import Q

from docflow.jobs.models import StoredSubdocument
from ocr.page import Subdocument

Place = tuple[int, int]  # a job's id and one of its pages


def rows(job_id: int, documents: Iterable[Subdocument]) -> list[StoredSubdocument]:
    return [
        StoredSubdocument(
            job_id=job_id,
            number=each.number,
            name=each.name or "",
            first_page=each.pages[0],
            last_page=each.pages[-1],
            pages=each.pages,
        )
        for each in documents
    ]


def holding(places: Iterable[Place]) -> dict[Place, StoredSubdocument]:
    """The document at each of the places that is in one."""
    places = set(places)
    ranges = [Q(job=job, first_page__lte=page, last_page__gte=page) for job, page in places]
    if not ranges:
        return {}
    found = StoredSubdocument.objects.filter(Q(*ranges, _connector=Q.OR)).defer("pages")
    return {
        (job, page): each
        for each in found
        for job, page in places
        if job == each.job_id and each.first_page <= page <= each.last_page
    }
