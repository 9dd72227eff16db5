import pytest
from django.core.exceptions import ImproperlyConfigured

from docflow.jobs.models import Job
from tests.docflow.watch.inbox import inbox_fixture  # noqa: F401


def test_a_watch_with_a_rule_asks_for_documents(inbox):
    inbox.watch("inbox?split=barcode:ASN")
    inbox.drop("scan.pdf")
    inbox.wait()
    options = Job.objects.get().options
    assert (options.outputs, options.split) == (("pdf", "documents"), "barcode:ASN")


@pytest.mark.parametrize(
    ("query", "reason"),
    [("split=odd", "must be blank"), ("write=enhancer&split=blank", "not split")],
)
def test_a_rule_that_cannot_work_is_refused(inbox, query, reason):
    with pytest.raises(ImproperlyConfigured, match=reason):
        inbox.watch(f"inbox?{query}")
