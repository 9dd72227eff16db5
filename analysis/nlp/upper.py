"""A module with no back end, for trying out clients and workers."""

import json

from analysis.nlp.module import Module


class Upper(Module):
    name = "test_upper"

    def process(self, text: str) -> str:
        return text.upper()

    def convert(self, id: str, result: str, format: str) -> str:
        if format == "json":
            return json.dumps({"id": id, "status": "OK", "result": result})
        return super().convert(id, result, format)
