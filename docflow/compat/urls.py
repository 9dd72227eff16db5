from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import include, path, re_path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.vary import vary_on_headers

from docflow.compat.enhancer import views as enhancer
from docflow.compat.nlpipe.index import index as nlpipe_index
from docflow.compat.ocr_service import views as ocr_service
from docflow.compat.textract import views as textract
from docflow.watch import s3_events


@csrf_exempt
@vary_on_headers("Accept")
def root(request: HttpRequest) -> HttpResponse:
    """Textract, the dashboard and NLPipe's index all live at `/`."""
    if request.method == "POST":
        return textract.operate(request)
    if "text/html" in request.headers.get("Accept", ""):
        return redirect("admin:index")
    return nlpipe_index(request)


urlpatterns = [
    path("", root),
    re_path(r"^textract/?$", textract.operate),
    re_path(
        r"^(?:textract/)?service/(?P<service>[^/]+)/operation/(?P<operation>[^/]+)$",
        textract.operate_in_cbor,
    ),
    re_path(r"^ocr-service/?$", ocr_service.index),
    re_path(r"^ocr-service/ocr/request/?$", ocr_service.request_ocr),
    re_path(r"^ocr-service/", ocr_service.no_such_route),
    re_path(r"^(?:demo/)?submittextanalysisjob/?$", enhancer.submit),
    re_path(r"^(?:demo/)?retrievedocumentanalysisresult/?$", enhancer.retrieve_analysis),
    re_path(r"^(?:demo/)?retrievetextdetectionresult/?$", enhancer.retrieve_text),
    re_path(r"^demo/", enhancer.no_such_route),
    re_path(r"^bucket-events/?$", s3_events.receive),
    path("", include("docflow.compat.nlpipe.urls")),
]
