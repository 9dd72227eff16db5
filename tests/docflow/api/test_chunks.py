import json

from tests.printing import typeset


def test_chunks_are_served_as_json_lines(api):
    job = api.process(typeset(["The ferry leaves at seven."]), outputs="chunks")
    response = api.get(job["results"]["chunks.jsonl"])
    assert response.headers["Content-Type"] == "application/x-ndjson"
    assert json.loads(response.content)["text"] == "The ferry leaves at seven."
