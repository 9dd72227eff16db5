from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.vary import vary_on_headers

from docflow.compat.enhancer import views as enhancer
from docflow.compat.nlpipe import views as nlpipe
from docflow.compat.ocr_service import views as ocr_service
from docflow.compat.textract import views as textract
from docflow.watch import s3_events

MODULE = r"^api/modules/(?P<module>[^/]+)"


@csrf_exempt
@vary_on_headers("Accept")
def root(request: HttpRequest) -> HttpResponse:
    """Textract, the dashboard and NLPipe's index all live at `/`."""
    if request.method == "POST":
        return textract.operate(request)
    if "text/html" in request.headers.get("Accept", ""):
        return redirect("admin:index")
    return nlpipe.index(request)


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
    re_path(rf"{MODULE}/?$", nlpipe.queue_route),
    re_path(rf"{MODULE}/bulk/process/?$", nlpipe.bulk_process_route),
    re_path(rf"{MODULE}/bulk/status/?$", nlpipe.bulk_status_route),
    re_path(rf"{MODULE}/bulk/result/?$", nlpipe.bulk_result_route),
    re_path(rf"{MODULE}/(?P<id>[\s\S]+)", nlpipe.text_route),
    re_path(r"^checktoken/?$", nlpipe.check_token_route),
]
