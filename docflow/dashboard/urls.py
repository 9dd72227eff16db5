"""The dashboard's own pages. The site puts its login in front of each."""

from django.urls import path

from docflow.dashboard import audit, clients, documents, overview, pictures, texts, upload
from docflow.dashboard.invoices import listing as invoices
from docflow.dashboard.invoices import screen
from docflow.dashboard.jobs import actions, detail, listing

urlpatterns = [
    path("", overview.overview, name="index"),
    path("upload/", upload.upload, name="upload"),
    path("upload/progress/", upload.progress, name="upload_progress"),
    path("upload/sample/", upload.sample, name="sample"),
    path("jobs/", listing.job_list, name="jobs"),
    path("jobs/matching/", listing.matching_ids, name="matching_jobs"),
    path("jobs/act/", actions.act, name="act"),
    path("jobs/<int:pk>/", detail.job_page, name="job"),
    path("jobs/<int:pk>/original", detail.original, name="original"),
    path("jobs/<int:pk>/results/<name>", detail.result, name="result"),
    path("jobs/<int:pk>/pages/<int:number>.jpg", pictures.picture, name="picture"),
    path("jobs/<int:pk>/thumbnails/<int:number>.jpg", pictures.thumbnail, name="thumbnail"),
    path("jobs/<int:pk>/pages/<int:number>.json", screen.words, name="words"),
    path("jobs/<int:pk>/invoice/", screen.enter_by_hand, name="enter_invoice"),
    path("invoices/", invoices.invoice_list, name="invoices"),
    path("invoices/export.<extension>", invoices.export, name="invoices_export"),
    path("invoices/none/", invoices.files_without_invoice, name="no_invoice"),
    path("invoices/next/", screen.next_invoice, name="next_invoice"),
    path("invoices/<int:pk>/", screen.invoice_page, name="invoice"),
    path("invoices/<int:pk>/change/", screen.change, name="invoice_change"),
    path("invoices/<int:pk>/presence/", screen.presence, name="invoice_presence"),
    path("documents/", documents.documents, name="documents"),
    path("texts/", texts.modules, name="texts"),
    path("texts/<str:module>.csv", texts.export, name="texts_export"),
    path("activity/", audit.activity, name="activity"),
    path(
        "accounts/client/<int:pk>/credentials/<name>/",
        clients.change_credentials,
        name="credentials",
    ),
]
