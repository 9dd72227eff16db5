"""The names and places that a job's modules found."""

from collections import Counter
from typing import Any

import msgspec
from django.core.files.storage import default_storage
from django.http import HttpRequest

from docflow.dashboard import wording
from docflow.jobs.models import Job
from docflow.pipeline.outputs import ENTITIES

MAX_LISTED = 200
# The labels that spaCy and CoreNLP give to figures. They outnumber the names in most documents.
NUMERIC_LABELS = frozenset(
    {"CARDINAL", "DATE", "DURATION", "MONEY", "NUMBER", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}
)


class ListedEntity(msgspec.Struct):
    text: str
    label: str
    count: int
    pages: list[int]

    @property
    def kind(self) -> str:
        return wording.ENTITY_KINDS.get(self.label, self.label.replace("_", " ").capitalize())

    @property
    def is_name(self) -> bool:
        return self.label not in NUMERIC_LABELS and any(map(str.isalpha, self.text))


class EntitiesFile(msgspec.Struct):
    entities: list[ListedEntity]


def context(request: HttpRequest, job: Job) -> dict[str, Any]:
    """What parts/entities.html shows: the names, or else the entities of the kind asked for."""
    failures = [each["message"] for each in job.warnings if each["code"] == "module_failed"]
    found: dict[str, Any] = {"module_failures": failures}
    if not (stored := job.results.filter(name=ENTITIES).first()):
        return found
    try:
        with default_storage.open(stored.key) as file:
            entities = msgspec.json.decode(file.read(), type=EntitiesFile).entities
    except (OSError, msgspec.DecodeError):
        return found | {"are_entities_unreachable": True}
    names = [entity for entity in entities if entity.is_name]
    kinds = Counter(entity.kind for entity in entities)
    kind = request.GET.get("kind", "")
    chosen = [entity for entity in entities if entity.kind == kind] if kind in kinds else names
    return found | {
        "has_entity_file": True,
        "entities": chosen[:MAX_LISTED],
        "entity_count": len(chosen),
        "name_count": len(names),
        "kinds": sorted(kinds.items()),
        "kind": kind,
    }
