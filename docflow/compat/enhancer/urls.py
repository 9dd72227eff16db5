from django.urls import re_path

from docflow.compat.enhancer import events, views

urlpatterns = [
    re_path(r"^(?:demo/)?submittextanalysisjob/?$", views.submit),
    re_path(r"^(?:demo/)?retrievedocumentanalysisresult/?$", views.retrieve_analysis),
    re_path(r"^(?:demo/)?retrievetextdetectionresult/?$", views.retrieve_text),
    re_path(r"^bucket-events/?$", events.receive),
]
