"""The roles of staff. Each is a group, with all that the one before it may do."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission, User

VIEWER, REVIEWER, OPERATOR, ADMINISTRATOR = "viewer", "reviewer", "operator", "administrator"
ROLES = {
    VIEWER: "Viewer: sees, searches and downloads every job",
    REVIEWER: "Reviewer: also corrects, approves and rejects invoices",
    OPERATOR: "Operator: also uploads, stops, resumes, resubmits and re-communicates",
    ADMINISTRATOR: "Administrator: also deletes jobs, and manages clients, folders and staff",
}
# An administrator has every permission there is.
PERMISSIONS = {
    VIEWER: ["view_job"],
    REVIEWER: ["view_job", "change_invoice"],
    OPERATOR: ["view_job", "change_invoice", "add_job", "change_job"],
}


def create_roles(**signal: Any) -> None:
    """After every migration, since new models bring new permissions."""
    for app in apps.get_app_configs():
        create_permissions(app, verbosity=0)
    for role in ROLES:
        permissions = Permission.objects.all()
        if role in PERMISSIONS:
            permissions = permissions.filter(codename__in=PERMISSIONS[role])
        Group.objects.get_or_create(name=role)[0].permissions.set(permissions)


def role_of(user: User) -> str:
    if user.is_superuser:
        return ADMINISTRATOR
    names = {group.name for group in user.groups.all()}
    return next((role for role in reversed(ROLES) if role in names), "")


def assign(user: User, role: str) -> None:
    user.is_staff = True
    user.is_superuser = user.is_superuser and role == ADMINISTRATOR
    user.save()
    user.groups.set([Group.objects.get(name=role)])
