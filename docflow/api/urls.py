"""The last slash is optional everywhere, since a redirect to it would lose a POST's body."""

from django.urls import path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerView

from docflow.api.errors import no_such_route
from docflow.api.invoices import Invoices
from docflow.api.jobs import Jobs
from docflow.api.search import Search

JOB = r"^jobs/(?P<id>[0-9]{1,18})"
INVOICE = r"^invoices/(?P<id>[0-9]{1,18})"

app_name = "api"
urlpatterns = [
    re_path(r"^jobs/?$", Jobs.as_view({"get": "list_jobs", "post": "submit"}), name="jobs"),
    re_path(
        rf"{JOB}/?$",
        Jobs.as_view({"get": "get_job", "patch": "change_priority", "delete": "delete_job"}),
    ),
    *(
        re_path(rf"{JOB}/{action}/?$", Jobs.as_view({"post": action}))
        for action in ("stop", "resume", "resubmit", "redeliver")
    ),
    re_path(rf"{JOB}/results/(?P<name>[\w.-]+)/?$", Jobs.as_view({"get": "get_result"})),
    re_path(rf"{JOB}/results\.zip/?$", Jobs.as_view({"get": "get_results"})),
    re_path(rf"{JOB}/original/?$", Jobs.as_view({"get": "get_original"})),
    re_path(rf"{JOB}/history/?$", Jobs.as_view({"get": "get_history"})),
    re_path(r"^invoices/?$", Invoices.as_view({"get": "list_invoices"})),
    path("invoices.xlsx", Invoices.as_view({"get": "export_workbook"})),
    path("invoices.csv", Invoices.as_view({"get": "export_csv"})),
    re_path(rf"{INVOICE}/?$", Invoices.as_view({"get": "get_invoice", "patch": "correct_invoice"})),
    *(
        re_path(rf"{INVOICE}/{action}/?$", Invoices.as_view({"post": f"{action}_invoice"}))
        for action in ("approve", "reject", "reopen")
    ),
    re_path(rf"{INVOICE}/history/?$", Invoices.as_view({"get": "get_invoice_history"})),
    re_path(r"^search/?$", Search.as_view({"get": "search"})),
    path("openapi.json", SpectacularJSONAPIView.as_view(), name="openapi"),
    re_path(r"^docs/?$", SpectacularSwaggerView.as_view(url_name="api:openapi"), name="docs"),
    re_path("", no_such_route),
]
