"""The service behind a real nginx, with TLS and the site file that we ship."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
import requests
from requests.adapters import HTTPAdapter

from tests import needs, textract
from tests.printing import LETTER, typeset
from tests.service import Service, eventually

SITE = Path(__file__).parents[3] / "deploy/nginx.conf"
PDF = typeset(LETTER)
PROXY, OFFICE, STRANGER, OTHER_STRANGER = "127.0.0.1", "127.0.0.2", "127.0.0.9", "127.0.0.10"
NGINX = """
daemon off; master_process off; pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
    uwsgi_temp_path t; scgi_temp_path t;
    {site}
    server {{
        listen 127.0.0.1:{unnamed_port};
        proxy_bind {office};
        location /bare/ {{ proxy_pass {service}/; }}
        location /usual/ {{
            proxy_pass {service}/;
            proxy_http_version 1.1;
            proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        }}
    }}
}}
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs many loopback addresses")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    nginx, folder = needs.program("nginx"), tmp_path_factory.mktemp("nginx")
    certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
    certify += "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run([needs.program("openssl"), *certify.split()], cwd=folder, check=True)
    port, unnamed_port = free_port(), free_port()
    settings = {
        "DOCFLOW_PUBLIC_URL": f"https://127.0.0.1:{port}",
        "DOCFLOW_PROXIES": PROXY,
        "DOCFLOW_OPEN_NETWORKS": "127.0.0.0/30=default",  # the proxy and the office
    }
    with Service(folder, DOCFLOW_WORKERS=1, **settings) as service:
        text = SITE.read_text().replace("listen 443", f"listen 127.0.0.1:{port}")
        text = text.replace("/etc/ssl/docflow/", "").replace("http://127.0.0.1:8085", service.url)
        (folder / "nginx.conf").write_text(
            NGINX.format(site=text, unnamed_port=unnamed_port, office=OFFICE, service=service.url)
        )
        service.public = settings["DOCFLOW_PUBLIC_URL"]
        service.unnamed = f"http://127.0.0.1:{unnamed_port}"
        service.certificate = str(folder / "fullchain.pem")
        with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                eventually(lambda: proxy.poll() is not None or accepts(port))
                yield service
            finally:
                proxy.terminate()


def caller(site, address, **headers):
    adapter = HTTPAdapter()
    adapter.init_poolmanager(1, 1, source_address=(address, 0))
    session = requests.Session()
    session.trust_env, session.verify = False, site.certificate
    session.headers.update({name.replace("_", "-"): value for name, value in headers.items()})
    for scheme in ("http://", "https://"):
        session.mount(scheme, adapter)
    return session


def log_in(site, browser, password):
    page = f"{site.public}/admin/login/"
    browser.get(page)
    form = {"username": "admin", "password": password}
    headers = {"Origin": site.public, "X-CSRFToken": browser.cookies["csrftoken"]}
    return browser.post(page, form, headers=headers)


def is_open(session, url):
    """Whether the protocols that may need no credentials let this caller in. They must agree."""
    replies = [
        session.get(f"{url}/checktoken"),
        session.head(f"{url}/api/modules/test_upper/1"),
        session.post(f"{url}/ocr-service/ocr/request"),
    ]
    signed = "MissingAuthentication" not in session.post(f"{url}/textract").text
    (verdict,) = {signed, *(reply.status_code not in (401, 403) for reply in replies)}
    return verdict


def test_djangos_deployment_check_is_clean(site):
    check = "-m django check --deploy --fail-level WARNING --settings docflow.settings"
    done = subprocess.run(
        [sys.executable, *check.split()], env=site.environment, capture_output=True, text=True
    )

    assert "no issues (0 silenced)" in done.stdout, done.stderr


def test_an_upload_gets_addresses_that_work_through_the_proxy(site):
    client = caller(site, STRANGER, Authorization=site.api.headers["Authorization"])

    job = client.post(f"{site.public}/api/v1/jobs/?wait=60", files={"file": ("a.pdf", PDF)}).json()

    assert job["results"]["text.txt"].startswith(f"{site.public}/api/v1/")
    assert client.get(job["results"]["text.txt"]).content == site.api.result(job, "text.txt")


def test_a_large_upload_without_a_token_hears_why_it_was_refused(site):
    upload = {"file": ("a.pdf", bytes(8 * 2**20))}

    reply = caller(site, STRANGER).post(f"{site.public}/api/v1/jobs/", files=upload)

    assert reply.json()["error"]["code"] == "not_authenticated"


def test_a_textract_signature_survives_the_proxy(site):
    keys = site.add_client("signer").credentials
    with mock.patch.dict(os.environ, textract.ISOLATION):
        right, wrong = (
            textract.connect(site.public, pair, verify=site.certificate)
            for pair in (keys, keys | {"secret_key": "wrong"})
        )

        assert textract.lines(right.detect_document_text(Document={"Bytes": PDF})["Blocks"])
        with pytest.raises(wrong.exceptions.ClientError, match="does not match"):
            wrong.detect_document_text(Document={"Bytes": PDF})


def test_guesses_pause_only_their_own_address_and_a_login_stays_on_tls(site):
    for number in range(5):
        guess = log_in(site, caller(site, STRANGER, X_Forwarded_For=f"192.0.2.{number}"), "wrong")
    browser = caller(site, OTHER_STRANGER)

    home = log_in(site, browser, site.password)

    assert guess.status_code == 429
    assert (home.status_code, home.url) == (200, f"{site.public}/admin/")
    assert "max-age" in home.headers["Strict-Transport-Security"]
    assert {cookie.secure for cookie in browser.cookies} == {True}


def test_a_direct_caller_cannot_claim_tls_but_probes_need_none(site):
    direct = caller(site, OFFICE, X_Forwarded_Proto="https")

    login = direct.get(f"{site.url}/admin/login/", allow_redirects=False)

    assert login.headers["Location"] == f"{site.public}/admin/login/"
    assert direct.get(f"{site.url}/healthz", allow_redirects=False).status_code == 200


def test_an_open_network_admits_its_own_callers_and_none_by_way_of_a_proxy(site):
    assert is_open(caller(site, OFFICE), site.url)
    assert is_open(caller(site, OFFICE), site.public)

    assert not is_open(caller(site, PROXY), site.url)
    for url in (site.url, site.public, f"{site.unnamed}/bare", f"{site.unnamed}/usual"):
        assert not is_open(caller(site, STRANGER), url)
        assert not is_open(caller(site, STRANGER, X_Forwarded_For=OFFICE), url)
    assert not is_open(caller(site, OFFICE, X_Forwarded_For=STRANGER), site.public)
    assert not is_open(caller(site, OFFICE, Sec_Fetch_Site="cross-site"), site.url)
