"""The OpenAPI file is true to the server, and its page works offline."""

import json
import subprocess
import sys

from django.core.management import call_command

from tests.printing import LETTER, typeset
from tests.service import PATIENCE

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)
# Most requests name a job that exists, and deleting has one of its own.
CONFIGURATION = """
dictionaries.kept.values = [{kept}]
dictionaries.spare.values = [{spare}]
parameters."path.id" = {{ dictionary = "kept", probability = 0.8 }}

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
        timeout=2 * PATIENCE,
    )

    for left in api.get("jobs/?limit=200").json()["results"]:
        api.delete(left["url"])
    assert done.returncode == 0, done.stdout + done.stderr
    print(done.stdout)
    assert "Tested: 13" in done.stdout
