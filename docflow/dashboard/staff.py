"""The people who use the dashboard. Each has one role, in place of groups and permissions."""

from copy import deepcopy
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse, reverse_lazy
from django.utils.html import format_html
from unfold import forms as themed
from unfold.decorators import display
from unfold.widgets import UnfoldAdminRadioSelectWidget

from docflow.dashboard import audit, roles
from docflow.dashboard.idempotency import idempotent
from docflow.dashboard.templatetags.dashboard import local_time


class RoleForm(forms.ModelForm):
    role = forms.ChoiceField(choices=roles.ROLES, widget=UnfoldAdminRadioSelectWidget)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = roles.role_of(self.instance) if self.instance.pk else roles.VIEWER

    def clean_username(self) -> str:
        name = self.cleaned_data["username"]
        others = User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk)
        if name != self.instance.username and (other := others.first()):
            raise forms.ValidationError(f"Another user has this name: {other}.")
        return name


class AddForm(RoleForm, themed.UserCreationForm):
    pass


class SavingOnlyPassword:
    """Hashing is slow, and saving the whole user would undo whatever was changed meanwhile."""

    def save(self, commit: bool = True) -> User:
        user = super().save(commit=False)  # type: ignore[misc]
        user.save(update_fields=["password"])
        return user


class PasswordForm(SavingOnlyPassword, themed.AdminPasswordChangeForm):
    pass


class OwnPasswordForm(SavingOnlyPassword, themed.AdminOwnPasswordChangeForm):
    pass


class OwnPasswordView(PasswordChangeView):
    form_class = OwnPasswordForm
    success_url = reverse_lazy("admin:index")

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        audit.record(self.request, "Changed password", form.user)
        # A message reaches the login page too, where a double click ends, having lost the cookie.
        messages.success(self.request, "Your password has been changed.")
        return response


@idempotent
def change_own_password(request: HttpRequest) -> HttpResponse:
    view: Any = OwnPasswordView.as_view(extra_context=admin.site.each_context(request))
    return view(request)


class StaffAdmin(audit.RecordedAdmin, UserAdmin):
    form = RoleForm
    add_form = AddForm
    change_password_form = PasswordForm
    add_form_template = None
    list_display = ["username", "full_name", "role_name", "is_active", "last_seen"]
    list_filter = []
    readonly_fields = ["new_password"]
    search_fields = ["username", "first_name", "last_name"]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", "role"]})]
    fields = ["username", "first_name", "last_name", "role", "is_active", "new_password"]
    fieldsets = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        if obj == request.user:  # so there is always an administrator left
            form.base_fields["role"] = deepcopy(form.base_fields["role"])
            for name in ("role", "is_active"):
                form.base_fields[name].disabled = True
                form.base_fields[name].help_text = "Another administrator can change this for you."
        return form

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """List the user alone. The rows that give them their role would mean nothing to staff."""
        *_, permissions_needed, protected = super().get_deleted_objects(objs, request)
        return list(map(str, objs)), {"users": len(objs)}, permissions_needed, protected

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        if self.get_object(request, id) == request.user:  # that form asks for the old password
            return redirect("admin:password_change")
        return idempotent(super().user_change_password)(request, id, form_url)

    def save_model(self, request: HttpRequest, user: User, form: Any, change: bool) -> None:
        roles.assign(user, form.cleaned_data["role"])
        if "is_active" in form.changed_data:
            _end_sessions(user)

    @display(description="Password")
    def new_password(self, user: User) -> str:
        address = reverse("admin:auth_user_password_change", args=[user.pk])
        return format_html('<a class="text-link" href="{}">Set a new password</a>', address)

    @display(description="Name")
    def full_name(self, user: User) -> str:
        return user.get_full_name()

    @display(description="Last login", ordering="last_login")
    def last_seen(self, user: User) -> str:
        return local_time(user.last_login) if user.last_login else "Never"

    @display(description="Role")
    def role_name(self, user: User) -> str | None:
        return roles.role_of(user).capitalize() or None


def _end_sessions(user: User) -> None:
    """Django only suspends them while the user is off, so turning it on would revive them."""
    for session in Session.objects.all():
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
