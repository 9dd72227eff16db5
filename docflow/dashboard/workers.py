from typing import Any

from django.http import HttpRequest
from unfold.admin import ModelAdmin


class WorkerAdmin(ModelAdmin):
    list_display = ["name", "doing", "started_at", "seen_at"]
    list_display_links = None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
