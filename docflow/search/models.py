from django.db import models

IDS_PER_JOB = 1_000_000  # more than any document has pages


class Entry(models.Model):
    """One page in the index. The database's full-text index covers `tokens`: see the migration."""

    # Made from the job and the page, so that falling ids give the newest job first and its pages
    # in order. Every index then has the order of the hits, and nothing needs sorting.
    id = models.BigIntegerField(primary_key=True)
    client_id = models.BigIntegerField()
    tokens = models.TextField()
    text = models.TextField()  # see passages.py

    class Meta:
        indexes = [models.Index(fields=["client_id", "id"], name="entry_of_client")]

    @staticmethod
    def id_for(job_id: int, page: int) -> int:
        return (job_id + 1) * IDS_PER_JOB - page

    @property
    def job_id(self) -> int:
        return self.id // IDS_PER_JOB

    @property
    def page(self) -> int:
        return IDS_PER_JOB - self.id % IDS_PER_JOB


class IndexState(models.Model):
    """One row, which says how far the entries have been rebuilt in a format."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    format = models.CharField(max_length=32)
    stale_below = models.BigIntegerField()  # an entry's id, or 0 when all are rebuilt
