import secrets

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from docflow.accounts.models import MAX_PRIORITY, MIN_PRIORITY
from docflow.compat.ocr_service.callback import identify
from docflow.core.errors import RequestError
from docflow.jobs import protocols, submission
from docflow.pipeline.options import Options
from docflow.web.views import error_header, protocol_view, require_client

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
TOKEN_BITS = 130
NOT_A_PDF = "Impossible to process file: it is not a .pdf"
UNAVAILABLE = "It is not possible to fulfill the request at this time"


class RequestForm(forms.Form):
    requestorReference = forms.CharField(
        required=False, strip=False, max_length=submission.MAX_REFERENCE_LENGTH
    )
    priority = forms.IntegerField(min_value=MIN_PRIORITY, max_value=MAX_PRIORITY)
    callbackEndpoint = forms.CharField()
    callbackMethod = forms.CharField()
    file = forms.FileField(allow_empty_file=True)  # `submit` has the better message

    def clean_callbackMethod(self) -> str:
        method = self.cleaned_data["callbackMethod"].upper()
        if method not in METHODS:
            raise forms.ValidationError(f"Choose from {', '.join(METHODS)}.")
        return method


def error_response(error: RequestError) -> JsonResponse:
    if error.status in (429, 503):  # the protocol has one answer, in fixed words, for "later"
        headers = error_header(error.code, error.message)
        return JsonResponse({"success": False, "message": UNAVAILABLE}, status=503, headers=headers)
    return JsonResponse({"success": False, "message": error.message}, status=error.status)


@protocol_view(error_response, "GET", "HEAD")
def index(request: HttpRequest) -> HttpResponse:
    """Health checks written for the old service ask for this page."""
    return HttpResponse("<!doctype html><title>docflow</title><p>docflow is running.")


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return error_response(RequestError(404, "not_found", "Requests go to /ocr-service/ocr/request"))


@protocol_view(error_response, "POST")
def request_ocr(request: HttpRequest) -> JsonResponse:
    client = require_client(request)
    form = RequestForm(request.GET.dict() | request.POST.dict(), request.FILES)
    if not form.is_valid():
        problems = (f"{name}: {' '.join(map(str, texts))}" for name, texts in form.errors.items())
        raise RequestError(400, "invalid_request", " ".join(problems))
    file = form.cleaned_data["file"]
    if not _is_sent_as_pdf(file):
        raise RequestError(415, "unsupported_type", NOT_A_PDF)
    client.check_priority(form.cleaned_data["priority"])
    job = submission.submit(client, file, _job_request(form))
    accepted = {"success": True, "message": "The request was accepted"}
    return JsonResponse(accepted | identify(job), status=202)


def _job_request(form: RequestForm) -> submission.JobRequest:
    fields = form.cleaned_data
    return submission.JobRequest(
        protocol=protocols.OCR_SERVICE,
        options=Options(outputs=("pdf", "text")),
        priority=fields["priority"],
        reference=fields["requestorReference"],
        callback_url=fields["callbackEndpoint"],
        details={
            "method": fields["callbackMethod"],
            "token": str(secrets.randbits(TOKEN_BITS)),
            "has_reference": "requestorReference" in form.data,
        },
    )


def _is_sent_as_pdf(file: UploadedFile) -> bool:
    content_type = (file.content_type or "").lower()
    if content_type in ("", "application/octet-stream"):
        return file.read(5) == b"%PDF-"
    return content_type == "application/pdf"
