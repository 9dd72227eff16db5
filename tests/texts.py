"""Talk to the NLPipe routes, and a module that fails as its text tells it to."""

import os
import time
from pathlib import Path

from tests.service import eventually

ROOT = Path(__file__).parent.parent
ERROR_TYPE = {"Content-Type": "application/prs.error+text"}


class Queue:
    """One client's view of one module."""

    def __init__(self, api, module):
        self.api, self.module = api, module

    def request(self, method, route="", text=None, **options):
        data = text.encode() if isinstance(text, str) else text
        return self.api.request(method, f"/api/modules/{self.module}/{route}", data=data, **options)

    def bulk(self, route, body, **params):
        response = self.request("POST", f"bulk/{route}", json=body, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def submit(self, text, **params):
        response = self.request("POST", text=text, params=params)
        assert response.status_code == 202, response.text
        return response.text.removesuffix("\n")

    def claim(self, **params):
        return self.request("GET", params=params)

    def status(self, id):
        return self.bulk("status", [id])[id]

    def wait(self, ids):
        """Their statuses in order, once all have ended."""

        def ended():
            statuses = self.bulk("status", ids)
            return {*statuses.values()} <= {"DONE", "ERROR"} and [statuses[id] for id in ids]

        return eventually(ended)

    def error(self, id):
        return self.request("GET", id).json()["message"]

    def jobs(self):
        """Oldest first."""
        listed = self.api.get("jobs/").json()["results"]
        return [job for job in reversed(listed) if job["modules"] == [self.module]]


class Obedient:
    """Gives a text's words as CSV, unless its first word is an instruction."""

    name = "obedient"

    def check_status(self):
        if Path(os.environ["BACK_END_GONE"]).exists():
            raise ConnectionError("Nobody answers on port 9")

    def process(self, text):
        self.check_status()
        instruction, _, rest = text.partition(" ")
        if instruction == "RAISE":
            raise ValueError(rest)
        if instruction == "CRASH":
            os._exit(9)
        if instruction == "UNPLUG" and not Path(rest).exists():
            Path(rest).touch()
            Path(os.environ["BACK_END_GONE"]).touch()
            self.check_status()
        if instruction == "WAIT":
            with Path(rest, "arrivals").open("a") as arrivals:
                print(os.getpid(), file=arrivals)
            while not Path(rest, "open").exists():
                time.sleep(0.02)
        return text

    def convert(self, id, result, format):
        assert format == "csv"
        return "id,word\r\n" + "".join(f"{id},{word}\r\n" for word in result.split())


def settings(folder):
    """For a service whose built-in workers run `obedient`, and leave `outside` to others."""
    return {
        "PYTHONPATH": ROOT,
        "DOCFLOW_MODULES": "tests.texts.Obedient,outside",
        "DOCFLOW_TEXT_MODULES": "obedient,test_upper",
        "BACK_END_GONE": folder / "gone",
    }
