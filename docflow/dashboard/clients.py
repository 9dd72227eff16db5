"""The programs that send jobs: their limits, and their credentials, which are shown only once."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from unfold import widgets
from unfold.decorators import display

from docflow.accounts import clients, grants
from docflow.accounts.models import MAX_PRIORITY, Client
from docflow.core.crypto import decrypt
from docflow.core.database import digest, transactional
from docflow.dashboard import audit
from docflow.dashboard.idempotency import idempotent
from docflow.dashboard.pages import confirmation_page, error_page, page, requires
from docflow.dashboard.wording import counted
from docflow.deliveries.addresses import check_callback
from ocr import DocumentError

TOKEN, ACCESS_KEY, SECRET_KEY = "Token", "Access key", "Secret key"
WEBHOOK_SECRET = "Callback signing secret"
LIMITS = ["highest_priority", "buckets", "shared_namespace"]
RETENTION = ["keep_days", "erases_delivered"]
INVOICES = ["invoice_webhook_url"]
SHOWN_AGAIN_SECONDS = 300  # to the browser that sends the same form again


class CredentialChange(NamedTuple):
    label: str
    logged_as: str
    warning: str
    perform: Callable[[Client], dict[str, str] | None]  # gives the secrets to show


CHANGES = {
    "new-token": CredentialChange(
        "Issue a new token",
        "Issued a new token",
        "A program that uses the present token is refused until it is given the new one.",
        lambda client: {TOKEN: clients.rotate_token(client)},
    ),
    "revoke-token": CredentialChange(
        "Revoke the token",
        "Revoked the token",
        "A program that uses this token is refused from now on. Its jobs are kept.",
        clients.revoke_token,
    ),
    "new-keys": CredentialChange(
        "Issue new keys",
        "Issued new keys",
        "A program that uses the present keys is refused until it is given the new ones.",
        lambda client: dict(
            zip([ACCESS_KEY, SECRET_KEY], clients.rotate_keys(client), strict=True)
        ),
    ),
    "revoke-keys": CredentialChange(
        "Revoke the keys",
        "Revoked the keys",
        "A program that uses these keys is refused from now on. Its jobs are kept.",
        clients.revoke_keys,
    ),
    "new-secret": CredentialChange(
        "Issue a new signing secret",
        "Issued a new signing secret",
        "A receiver that checks signatures refuses callbacks until it is given the new secret.",
        lambda client: {WEBHOOK_SECRET: clients.rotate_webhook_secret(client)},
    ),
}


class ClientForm(forms.ModelForm):
    buckets = forms.MultipleChoiceField(
        required=False,
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="The buckets that it may read and write. DOCFLOW_BUCKETS names them.",
    )
    callback_username = forms.CharField(
        label="Callback user name",
        required=False,
        max_length=255,
        validators=[clients.check_callback_username],
        widget=widgets.UnfoldAdminTextInputWidget({"autocomplete": "off"}),
        help_text="Leave this empty if the receiver asks for no login.",
    )
    callback_password = forms.CharField(
        label="Callback password",
        required=False,
        strip=False,
        widget=widgets.UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text="Leave this empty to keep the present one.",
    )

    class Meta:
        labels = {
            "is_active": "Active",
            "shared_namespace": "Shared namespace",
            "invoice_webhook_url": "Invoice webhook",
            "keep_days": "Days to keep a job",
            "erases_delivered": "Erase once delivered",
        }
        help_texts = {
            "name": "Letters, digits, hyphens and underscores. Settings refer to it by this name.",
            "is_active": "Turn this off to refuse the client for a while and keep its credentials.",
            "highest_priority": f"0 is normal priority, and {MAX_PRIORITY} sets no limit.",
            "shared_namespace": "NLPipe clients with the same namespace see each other's texts.",
            "invoice_webhook_url": "An address that is sent each invoice that passes, is approved "
            "or is rejected, signed like a callback.",
            "keep_days": "Counted from its end. Empty keeps it for ever. Older jobs are erased "
            "as soon as you save, and cannot be brought back.",
            "erases_delivered": "Erase a job, its document and its results once the client has "
            "been sent the results or has fetched them. This covers earlier jobs too.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A grant outlasts its bucket's absence from this machine's settings.
        names = sorted({*grants.names(), *self.instance.buckets})
        self.fields["buckets"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]

    def clean_invoice_webhook_url(self) -> str:
        url = self.cleaned_data["invoice_webhook_url"]
        if url and "invoice_webhook_url" in self.changed_data:
            try:
                check_callback(url)
            except DocumentError as error:
                raise forms.ValidationError(error.message) from None
        return url


class ClientAdmin(audit.RecordedAdmin):
    form = ClientForm
    list_display = [
        "name",
        "active",
        "token",
        "keys",
        "priority_limit",
        "granted_buckets",
        "retention",
    ]
    ordering = ["name"]
    search_fields = ["name"]
    change_form_before_template = "dashboard/credentials.html"

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        is_staff = obj and obj.is_staff
        sections = [
            (None, {"fields": ["name", "is_active"] if obj else ["name"]}),
            ("What it may do", {"fields": ["highest_priority", "buckets"] if is_staff else LIMITS}),
            ("When its jobs are erased", {"fields": RETENTION}),
        ]
        login = ("Login for its callbacks", {"fields": ["callback_username", "callback_password"]})
        return sections if is_staff else [*sections, ("Invoices", {"fields": INVOICES}), login]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Settings refer to a client by its name, so only an ambiguous one can be changed."""
        if not obj or Client.objects.get(pk=obj.pk).namesake():
            return []
        return ["name"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # it owns jobs and texts, so it is turned off instead

    def save_model(self, request: HttpRequest, client: Any, form: Any, change: bool) -> None:
        answers = form.cleaned_data
        if change:
            client.save(update_fields=["name", "is_active", *LIMITS, *RETENTION, *INVOICES])
        else:
            client.issued = clients.Credentials()
            limits = {name: answers[name] for name in LIMITS + RETENTION + INVOICES}
            client.pk = clients.add_client(client.name, client.issued, **limits).pk
        if client.is_staff:
            return
        username = answers["callback_username"]
        password = answers["callback_password"] or decrypt(client.encrypted_callback_password)
        clients.set_callback_credentials(client, username, password if username else "")

    def show_again(self, request: HttpRequest, receipt: Any) -> HttpResponse:
        return _show_again(request, receipt)

    def response_add(self, request: HttpRequest, client: Any, post_url_continue: Any = None) -> Any:
        issued = client.issued
        secrets = {
            TOKEN: issued.token,
            ACCESS_KEY: issued.access_key,
            SECRET_KEY: issued.secret_key,
            WEBHOOK_SECRET: issued.webhook_secret,
        }
        return _show_secrets(request, client, secrets)

    @display(label={"Active": "success", "Off": "warning"}, description="State")
    def active(self, client: Client) -> str:
        return "Active" if client.is_active else "Off"

    def token(self, client: Client) -> str:
        return "Issued" if client.token_digest else "None"

    @display(description="Access key")
    def keys(self, client: Client) -> str | None:
        return client.access_key

    @display(description="Highest priority")
    def priority_limit(self, client: Client) -> int | str:
        return "Any" if client.highest_priority == MAX_PRIORITY else client.highest_priority

    @display(description="Buckets")
    def granted_buckets(self, client: Client) -> str | None:
        return ", ".join(client.buckets) or None

    @display(description="Jobs are erased")
    def retention(self, client: Client) -> str:
        rules = ["once delivered"] if client.erases_delivered else []
        if client.keep_days:
            rules.append(f"after {counted(client.keep_days, 'day')}")
        return ", or ".join(rules).capitalize() or "Never"


def _show_secrets(request: HttpRequest, client: Client, secrets: dict[str, str]) -> HttpResponse:
    title = f"Credentials of {client}"
    response: Any = page(request, "dashboard/secrets.html", title, client=client, secrets=secrets)
    response.receipt = {"client": client.pk, "secrets": secrets, "issued_at": time.time()}
    return response


def _show_again(request: HttpRequest, receipt: dict[str, Any]) -> HttpResponse:
    """Answer a double click or a reload with the same secrets, if they are recent and valid."""
    client, secrets = Client.objects.get(pk=receipt["client"]), receipt["secrets"]
    if not all(_is_valid(client, label, secret) for label, secret in secrets.items()):
        state = "have since been replaced or revoked"
    elif time.time() - receipt["issued_at"] > SHOWN_AGAIN_SECONDS:
        state = "still work, but can no longer be shown"
    else:
        return _show_secrets(request, client, secrets)
    notice = f"This form was sent before, so nothing new was issued. Its credentials {state}."
    messages.warning(request, notice)
    return redirect("admin:accounts_client_change", client.pk)


def _is_valid(client: Client, label: str, secret: str) -> bool:
    if label == TOKEN:
        return digest(secret) == client.token_digest
    encrypted = (client.encrypted_secret_key, client.encrypted_webhook_secret)
    return secret in (client.access_key, *map(decrypt, encrypted))


@requires("accounts.change_client")
@partial(idempotent, show_again=_show_again)
def change_credentials(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    if name not in CHANGES:
        raise Http404
    client, change = get_object_or_404(Client, pk=pk), CHANGES[name]
    if client.is_staff:
        return error_page(request, 403, "No credentials", clients.NO_CREDENTIALS)
    back = reverse("admin:accounts_client_change", args=[pk])
    if request.method != "POST":
        return confirmation_page(
            request, f"{change.label}: {client}", change.warning, change.label, back
        )
    if secrets := _perform(request, change, client):
        return _show_secrets(request, client, secrets)
    messages.success(request, f"{change.logged_as} of {client}.")
    return redirect(back)


@transactional
def _perform(
    request: HttpRequest, change: CredentialChange, client: Client
) -> dict[str, str] | None:
    audit.record(request, change.logged_as, client)
    return change.perform(client)
