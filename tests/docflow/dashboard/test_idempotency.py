import pytest
from django.contrib.auth.models import User
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpResponse, HttpResponseRedirect

from docflow.accounts.models import Activity
from docflow.dashboard import idempotency
from tests.docflow.dashboard.pages import opened

PHRASE = "a long enough phrase"


@pytest.fixture
def send(db, rf):
    user = User.objects.create(username="clerk")

    def send(view, token="first page"):
        request = rf.post("/admin/", {"csrfmiddlewaretoken": token})
        request.user, request.session, request._messages = user, {}, CookieStorage(request)
        return idempotency.idempotent(view)(request)

    return send


def test_a_repeat_gets_the_first_answer(administrator):
    address = "/admin/auth/user/add/"
    form = opened(administrator, address)
    form |= {"username": "clerk", "password1": PHRASE, "password2": PHRASE}

    first = administrator.post(address, form)
    repeat = administrator.post(address, form, follow=True)

    assert repeat.redirect_chain == [(first.url, 302)]
    added, repeated = map(str, repeat.context["messages"])
    assert "was added" in added
    assert repeated == idempotency.REPEATED
    assert Activity.objects.count() == 1


def test_the_same_form_on_a_fresh_page_is_carried_out_again(send):
    assert send(lambda _: HttpResponseRedirect("/1")).url == "/1"
    assert send(lambda _: HttpResponseRedirect("/2")).url == "/1"
    assert send(lambda _: HttpResponseRedirect("/3"), "second page").url == "/3"


def test_a_form_that_was_refused_may_be_sent_again(send):
    send(lambda _: HttpResponse("Correct the errors."))

    assert send(lambda _: HttpResponseRedirect("/done")).url == "/done"


def test_a_repeat_does_not_act_while_the_first_is_running(send, monkeypatch):
    monkeypatch.setattr(idempotency, "WAIT_SECONDS", 0)

    def slow_view(request):
        return send(lambda _: HttpResponseRedirect("/twice"))

    assert send(slow_view).status_code == 409


def test_a_repeat_does_not_redo_work_that_was_cut_short(send):
    with pytest.raises(ZeroDivisionError):
        send(lambda _: 1 / 0)

    assert send(lambda _: HttpResponseRedirect("/twice")).status_code == 409
