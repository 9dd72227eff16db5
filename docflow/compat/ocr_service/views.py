import secrets

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from docflow.accounts.callers import client_by_network, client_by_token
from docflow.accounts.models import HIGHEST_PRIORITY, LOWEST_PRIORITY
from docflow.compat.ocr_service.callback import DOOR, identify
from docflow.jobs import submission
from docflow.jobs.refusals import refusal_for
from docflow.pipeline.options import Options

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
TOKEN_BITS = 130
NOT_A_PDF = "Impossible to process file: it is not a .pdf"
UNAVAILABLE = "It is not possible to fulfill the request at this time"
UNKNOWN_CALLER = (
    "Send a token, as Bearer or as a Basic password, "
    "or have the operator add your network to DOCFLOW_OPEN_NETWORKS"
)


class RequestForm(forms.Form):
    requestorReference = forms.CharField(
        required=False, strip=False, max_length=submission.LONGEST_REFERENCE
    )
    priority = forms.IntegerField(min_value=LOWEST_PRIORITY, max_value=HIGHEST_PRIORITY)
    callbackEndpoint = forms.CharField()
    callbackMethod = forms.CharField()
    file = forms.FileField(allow_empty_file=True)  # `submit` has the better message

    def clean_callbackMethod(self) -> str:
        method = self.cleaned_data["callbackMethod"].upper()
        if method not in METHODS:
            raise forms.ValidationError(f"Choose from {', '.join(METHODS)}.")
        return method


def index(request: HttpRequest) -> HttpResponse:
    """Health checks written for the old service ask for this page."""
    return HttpResponse("<!doctype html><title>docflow</title><p>docflow is running.")


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return _refuse(404, "Requests go to /ocr-service/ocr/request")


@csrf_exempt
def request_ocr(request: HttpRequest) -> JsonResponse:
    if request.method != "POST":
        return _refuse(405, "Send the request with POST", {"Allow": "POST"})
    try:
        return _submit(request)
    except Exception as error:
        refusal = refusal_for(error)
        message = UNAVAILABLE if refusal.status == 503 else refusal.message
        return _refuse(refusal.status, message, refusal.headers)


def _submit(request: HttpRequest) -> JsonResponse:
    client = client_by_token(request) or client_by_network(request)
    if not client:
        return _refuse(401, UNKNOWN_CALLER, {"WWW-Authenticate": 'Basic realm="docflow"'})
    form = RequestForm(request.GET.dict() | request.POST.dict(), request.FILES)
    if not form.is_valid():
        faults = (f"{name}: {' '.join(map(str, texts))}" for name, texts in form.errors.items())
        return _refuse(400, " ".join(faults))
    file = form.cleaned_data["file"]
    if not _is_sent_as_pdf(file):
        return _refuse(415, NOT_A_PDF)
    client.check_priority(form.cleaned_data["priority"])
    job = submission.submit(client, file, _order(form))
    accepted = {"success": True, "message": "The request was accepted"}
    return JsonResponse(accepted | identify(job), status=202)


def _order(form: RequestForm) -> submission.Order:
    fields = form.cleaned_data
    return submission.Order(
        door=DOOR,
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


def _refuse(status: int, message: str, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"success": False, "message": message}, status=status, headers=headers)
