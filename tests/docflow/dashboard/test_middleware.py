from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest


@pytest.mark.parametrize("size", [{"Content-Length": 2**29}, {"Transfer-Encoding": "chunked"}])
def test_a_large_anonymous_form_is_answered_before_it_is_sent(service, size):
    connection = HTTPConnection(urlsplit(service.url).netloc, timeout=20)
    form = {"Content-Type": "multipart/form-data; boundary=x", "Cookie": f"csrftoken={'a' * 32}"}

    connection.request("POST", "/admin/login/", headers=form | size)

    assert connection.getresponse().headers["Location"].startswith("/admin/login/?next=")
