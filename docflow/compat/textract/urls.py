from django.urls import path, re_path

from docflow.compat.textract import views

urlpatterns = [
    path("", views.root),
    re_path(r"^textract/?$", views.operate),
]
