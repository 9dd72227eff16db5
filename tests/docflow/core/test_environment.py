import stat

import pytest
from django.core.exceptions import ImproperlyConfigured

from docflow.core import environment


@pytest.mark.parametrize(
    "url",
    [
        "mysql://user:sesame/x@host/name",
        "mysql://user:12/sesame@host/name",
        "mysql://user:sesame@host",
        "postgres://user:sesame@host/name",
        "sqlite://",
        "sqlite:///",
    ],
)
def test_an_unusable_database_address_is_refused_without_its_password(monkeypatch, tmp_path, url):
    monkeypatch.setenv("DATABASE_URL", url)

    with pytest.raises(ImproperlyConfigured, match="DATABASE_URL must be like") as refusal:
        environment.database("DATABASE_URL", tmp_path / "database")
    assert "sesame" not in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("sslmode=require", "unknown option. It takes ssl-mode, ssl-ca"),
        ("ssl-mode=on", "ssl-mode must be one of DISABLED, PREFERRED"),
        ("ssl-ca=/no/such/ca.pem", "cannot read /no/such/ca.pem"),
    ],
)
def test_an_unusable_database_option_is_named(monkeypatch, tmp_path, options, cause):
    monkeypatch.setenv("DATABASE_URL", f"mysql://user:sesame@host/name?{options}")

    with pytest.raises(ImproperlyConfigured, match=cause):
        environment.database("DATABASE_URL", tmp_path / "database")


def test_the_database_is_private_even_in_a_folder_that_is_not(monkeypatch, tmp_path):
    monkeypatch.delenv("DATABASE_URL", raising=False)

    path = environment.database("DATABASE_URL", tmp_path / "database")["NAME"]

    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("item", ["http://erp.local/", "*.erp.local", "10.0.0.0/33"])
def test_an_allowed_host_that_could_match_nothing_is_refused(monkeypatch, item):
    monkeypatch.setenv("DOCFLOW_CALLBACK_ALLOW", f"erp.local:8080,10.0.0.0/24,::1,{item}")

    with pytest.raises(ImproperlyConfigured, match="hosts and networks"):
        environment.hosts_and_networks("DOCFLOW_CALLBACK_ALLOW")
