from itertools import accumulate
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from docflow.api import parameters, responses
from docflow.api.base import ClientView
from docflow.jobs import subdocuments
from docflow.jobs.models import Job
from docflow.search.query import Hit, search


class Search(ClientView):
    @extend_schema(parameters=[parameters.SearchSerializer], responses=responses.HitPageSerializer)
    def search(self, request: Request) -> Response:
        """Find pages by their words: the newest job first, its pages in order."""
        given = parameters.validate_data(parameters.SearchSerializer, request.query_params)
        limit = given["limit"]
        dates = {name: value for name, value in given.items() if name.startswith("created_at")}
        dated = Job.objects.filter(**dates) if dates else None
        hits = search(given["q"], self.client, given.get("cursor"), limit + 1, dated)
        named = Job.objects.only("file_name", "reference")
        jobs = named.in_bulk({hit.job_id for hit in hits})  # one may have been deleted just now
        documents = subdocuments.holding((hit.job_id, hit.page) for hit in hits)
        page = {
            "next": self.next_url([hit.cursor for hit in hits], limit),
            "results": [
                self._describe(hit, jobs[hit.job_id])
                | {"document": documents.get((hit.job_id, hit.page))}
                for hit in hits[:limit]
                if hit.job_id in jobs
            ],
        }
        return Response(responses.HitPageSerializer(page).data)

    def _describe(self, hit: Hit, job: Job) -> dict[str, Any]:
        ends = accumulate(len(part.text) for part in hit.snippet)
        return {
            "job": job.pk,
            "url": responses.job_url(self.origin, job.pk),
            "file_name": job.file_name,
            "reference": job.reference,
            "page": hit.page,
            "snippet": "".join(part.text for part in hit.snippet),
            "matches": [
                (end - len(part.text), end)
                for part, end in zip(hit.snippet, ends, strict=True)
                if part.is_match
            ],
        }
