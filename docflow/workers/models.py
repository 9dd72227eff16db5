from typing import ClassVar, Self

from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from docflow.core.database import from_now


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gte=from_now(-settings.LEASE_SECONDS))


class Worker(models.Model):
    """A worker process's heartbeat."""

    name = models.CharField(max_length=128, unique=True)  # what its leases give as their holder
    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    modules = models.JSONField(default=list)  # those whose texts it takes; empty for all
    started_at = models.DateTimeField(db_default=Now())
    seen_at = models.DateTimeField(db_default=Now())

    objects: ClassVar[WorkerQuerySet] = WorkerQuerySet.as_manager()  # type: ignore[assignment]

    def __str__(self) -> str:
        return self.name

    def takes(self, module: str) -> bool:
        return not self.modules or module in self.modules
