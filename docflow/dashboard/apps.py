from django.apps import AppConfig
from django.contrib.admin import apps
from django.db.models.signals import post_migrate


class DashboardConfig(AppConfig):
    default = True
    name = "docflow.dashboard"

    def ready(self) -> None:
        from docflow.dashboard.roles import create_roles

        post_migrate.connect(create_roles, sender=self)


class SiteConfig(apps.AdminConfig):
    default = False
    default_site = "docflow.dashboard.site.Dashboard"
