"""The OpenAPI file is true to the server, and its page works offline."""

import json
import subprocess
import sys

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from tests.chromium import chromium
from tests.printing import LETTER, typeset
from tests.service import TIMEOUT

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)
# Most requests name a job that exists, and deleting has one of its own.
CONFIGURATION = """
dictionaries.kept.values = [{kept}]
dictionaries.names.values = ["text.txt", "searchable.pdf"]
dictionaries.spare.values = [{spare}]
parameters."path.id" = {{ dictionary = "kept", probability = 0.8 }}
parameters."path.name" = {{ dictionary = "names", probability = 0.5 }}

[[operations]]
include-method = "DELETE"
parameters."path.id" = {{ dictionary = "spare", probability = 0.8 }}
"""


def test_the_file_is_valid_and_describes_every_view(tmp_path):
    path = tmp_path / "openapi.yaml"

    call_command("spectacular", validate=True, fail_on_warn=True, file=path)

    assert "/api/v1/jobs/{id}/results/{name}:" in path.read_text()


def test_generated_requests_get_no_server_error_and_only_the_promised_answers(service, tmp_path):
    api = service.add_client("fuzzer")
    kept, spare = (api.process(typeset(LETTER))["id"] for _ in range(2))
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION.format(kept=kept, spare=spare))
    description = api.get("openapi.json").json()
    for name in ("SubmissionRequest", "BucketSubmissionRequest"):
        # The server would look up the hosts of made-up addresses.
        del description["components"]["schemas"][name]["properties"]["callback_url"]
    (tmp_path / "openapi.json").write_text(json.dumps(description))

    done = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", "openapi.json"),
            f"--url={service.url}",
            f"--header=Authorization: {api.headers['Authorization']}",
            f"--checks={CHECKS}",
            *("--phases=fuzzing", "--max-examples=12", "--seed=1", "--generation-database=none"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=2 * TIMEOUT,
    )

    for left in api.get("jobs/?limit=200").json()["results"]:
        api.delete(left["url"])
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 23" in done.stdout


@pytest.mark.browser
def test_the_swagger_page_submits_a_file_with_nothing_from_another_host(api):
    asked, errors = [], []
    with chromium() as browser:
        page = browser.new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.goto(f"{api.service.url}/api/v1/docs/")
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".modal-ux input").fill(api.credentials["token"])
        page.get_by_label("Apply credentials").click()
        page.get_by_role("button", name="Close").click()
        page.get_by_text("Submit a file").click()
        page.get_by_role("button", name="Try it out").click()
        upload = {"name": "a.pdf", "mimeType": "application/pdf", "buffer": typeset(LETTER)}
        page.locator("input[type=file]").set_input_files(upload)
        page.get_by_placeholder("wait").fill("60")
        page.get_by_role("button", name="Execute").click()

        answer = page.locator(".live-responses-table")
        expect(answer).to_contain_text('"status": "done"', timeout=1000 * TIMEOUT)

    assert errors == []
    assert [url for url in asked if not url.startswith((api.service.url, "data:"))] == []
