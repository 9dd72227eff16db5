"""The last slash is optional everywhere, since a redirect to it would lose a POST's body."""

from django.urls import re_path

from docflow.api.errors import no_such_route
from docflow.api.views import Jobs

JOB = r"^jobs/(?P<pk>[0-9]{1,18})"

app_name = "api"
urlpatterns = [
    re_path(r"^jobs/?$", Jobs.as_view({"get": "list", "post": "create"}), name="jobs"),
    re_path(
        rf"{JOB}/?$",
        Jobs.as_view({"get": "retrieve", "patch": "partial_update", "delete": "destroy"}),
    ),
    *(
        re_path(rf"{JOB}/{action}/?$", Jobs.as_view({"post": action}))
        for action in ("stop", "resume", "resubmit", "redeliver")
    ),
    re_path(rf"{JOB}/results/(?P<name>[\w.-]+)/?$", Jobs.as_view({"get": "result"})),
    re_path(rf"{JOB}/original/?$", Jobs.as_view({"get": "original"})),
    re_path(rf"{JOB}/history/?$", Jobs.as_view({"get": "history"})),
    re_path("", no_such_route),
]
