from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from docflow.api.monitoring import healthz, metrics

handler400 = "docflow.api.errors.bad_request"

urlpatterns = [
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("api/v1/", include("docflow.api.urls")),
    re_path(r"^healthz/?$", healthz),
    re_path(r"^metrics/?$", metrics),
    path("", include("docflow.compat.urls")),
]
