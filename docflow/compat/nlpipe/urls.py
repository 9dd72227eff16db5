from django.urls import re_path

from docflow.compat.nlpipe import views

MODULE = r"^api/modules/(?P<module>[^/]+)"

urlpatterns = [
    re_path(rf"{MODULE}/?$", views.queue_route),
    re_path(rf"{MODULE}/bulk/process/?$", views.bulk_process_route),
    re_path(rf"{MODULE}/bulk/status/?$", views.bulk_status_route),
    re_path(rf"{MODULE}/bulk/result/?$", views.bulk_result_route),
    re_path(rf"{MODULE}/(?P<id>[\s\S]+)", views.text_route),
    re_path(r"^checktoken/?$", views.check_token_route),
]
