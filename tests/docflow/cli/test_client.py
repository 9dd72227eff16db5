def test_a_client_adopts_its_credentials_and_none_is_stored_as_it_is(service):
    token, secret_key, password = "a-token-from-before", "an-old-secret-key", "callback-pass"
    options = ["--token", token, "--access-key", "AKOLD", "--secret-key", secret_key]

    client = service.add_client("adopter", *options, "--callback-password", password)

    assert client.credentials["token"] == token
    assert client.credentials["access_key"] == "AKOLD"
    assert client.get("jobs/").ok
    row = str(service.sql("SELECT * FROM accounts_client WHERE name = 'adopter'"))
    secrets = [token, secret_key, password, client.credentials["webhook_secret"]]
    assert "AKOLD" in row
    assert not any(secret in row for secret in secrets)


def test_a_name_that_is_taken_is_refused(service):
    done = service.command("client", "add", "default")

    assert (done.returncode, done.stdout) == (1, "")
    assert "Another client has it" in done.stderr
