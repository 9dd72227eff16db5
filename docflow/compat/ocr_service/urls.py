from django.urls import re_path

from docflow.compat.ocr_service import views

urlpatterns = [
    re_path(r"^$", views.index),
    re_path(r"^ocr/request/?$", views.request_ocr),
    re_path("", views.no_such_route),
]
