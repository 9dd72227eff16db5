"""Let a form that was opened some time ago change only what its user edited.

The page carries the values that it showed. When it is sent, the edits are found by comparing
with those, and are applied to the row as it is now: a three-way merge. The merged values are
then validated and saved as usual, with the row locked.
"""

import json
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

SHOWN = "_shown"


class MergingForm(forms.ModelForm):
    """A field that is not the model's takes part if `initial` holds its present value."""

    def shown(self) -> str:
        """For the hidden input named `SHOWN`."""
        return json.dumps(self._present_values(), cls=DjangoJSONEncoder)

    def full_clean(self) -> None:
        if SHOWN in self.data:
            self.data = self._merged_data()
        super().full_clean()

    def _present_values(self) -> dict[str, Any]:
        return {bound.name: bound.field.prepare_value(bound.initial) for bound in self}

    def _merged_data(self) -> Any:
        data: Any = self.data.copy()  # type: ignore[attr-defined]
        present = self._present_values()
        try:
            shown = present | json.loads(data.pop(SHOWN)[0])
        except (TypeError, ValueError):
            raise BadRequest("The form is damaged. Open it again.") from None
        for name, field in self.fields.items():
            sent = field.widget.value_from_datadict(data, self.files, name)
            if getattr(field.widget, "allow_multiple_selected", False):
                data.setlist(name, _merged_choices(shown[name], sent, present[name]))
            elif not field.has_changed(shown[name], sent):
                data[name] = "" if present[name] is None else str(present[name])
        return data


def _merged_choices(*selections: Any) -> list[str]:
    """Each tick is an edit of its own, so one that was left alone keeps its present state."""
    shown, sent, present = ([str(one) for one in each or () if one != ""] for each in selections)
    kept = [one for one in present if one in sent or one not in shown]
    return kept + [one for one in sent if one not in shown and one not in kept]


class MergingAdmin(ModelAdmin):
    change_form_template: Any = "dashboard/change_form.html"

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        if obj:
            kwargs["form"] = type(self.form.__name__, (self.form, MergingForm), {})
        return super().get_form(request, obj, change=change, **kwargs)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = super().get_queryset(request)
        is_saving = request.method == "POST" and connection.in_atomic_block
        return rows.select_for_update() if is_saving else rows
