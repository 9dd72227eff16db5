"""A real S3 server, SeaweedFS, on the loopback address.

    with S3Server(folder) as s3, Service(other_folder, **s3.environment, ...) as service:
        s3.client.put_object(Bucket=s3.new_bucket(), Key="a.pdf", Body=b"...")

A new server holds up writes for its first 15 seconds, and has no option to change that. So tests
share one through the `s3` fixture, which is launched when the session starts.
"""

import json
import secrets
import socket
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests import needs
from tests.service import eventually

ACCESS_KEY, SECRET_KEY, REGION = "test-access-key", "test-secret-key", "us-east-1"
PARTS = ("s3", "master", "volume", "filer")
PORTS = [f"{part}.{port}" for part in PARTS for port in ("port", "port.grpc")]
BELOW_EPHEMERAL_PORTS = range(10_000, 32_768)


class S3Server:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.program = needs.program("weed")
        self.process = None
        self.ports = dict(zip(PORTS, _free_ports(len(PORTS)), strict=True))
        self.url = f"http://127.0.0.1:{self.ports['s3.port']}"
        # With these, boto3 has no reason to look for any other host or for the user's own keys.
        self.environment = {
            "AWS_ENDPOINT_URL_S3": self.url,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_SESSION_TOKEN": "",
            "AWS_DEFAULT_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.client = boto3.Session(ACCESS_KEY, SECRET_KEY, region_name=REGION).client(
            "s3", endpoint_url=self.url, config=Config(proxies={}, defaults_mode="legacy")
        )

    def launch(self):
        """Start the process, without waiting for it."""
        identity = {
            "name": "tests",
            "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = self.ports | {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": ".",
            "filer.localSocket": "filer.sock",
            "master.peers": "none",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 1000,  # each bucket takes several
            "volume.minFreeSpace": "50MiB",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        with (self.folder / "weed.log").open("ab") as log:
            self.process = subprocess.Popen(
                [self.program, "server", *(f"-{name}={value}" for name, value in options.items())],
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        if not self.process:
            self.launch()
        try:
            eventually(self._takes_files)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.kill()
            self.process.wait()
        for part in PARTS:  # no option moves these sockets
            port = self.ports[f"{part}.port.grpc"]
            Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)

    def new_bucket(self, **options):
        name = f"bucket-{secrets.token_hex(4)}"
        self.client.create_bucket(Bucket=name, **options)
        return name

    def keys(self, bucket):
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket)
        return [each["Key"] for page in pages for each in page.get("Contents", [])]

    def read(self, bucket, key):
        return self.client.get_object(Bucket=bucket, Key=key)["Body"].read()

    def _takes_files(self):
        assert self.process.poll() is None, (self.folder / "weed.log").read_text()
        try:
            socket.create_connection(("127.0.0.1", self.ports["s3.port"])).close()
            return self.client.put_object(Bucket=self.new_bucket(), Key="probe", Body=bytes(9999))
        except (OSError, BotoCoreError, ClientError):
            return False


class S3Proxy:
    """Passes requests to the server, but for those that `refuse` gives a status and a code for."""

    def __init__(self, server):
        self.refuse = lambda request: None
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _ProxyHandler)
        self._http.socket.listen(128)
        self._http.proxy, self.port = self, server.ports["s3.port"]
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.environment = server.environment | {"AWS_ENDPOINT_URL_S3": self.url}

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def unavailable(self):
        return self.refusing(lambda request: (503, "ServiceUnavailable"))

    def full(self):
        return self.refusing(lambda request: request.command == "PUT" and (507, "StorageFull"))

    def read_only(self):
        writes = ("PUT", "DELETE")
        return self.refusing(lambda request: request.command in writes and (403, "AccessDenied"))

    @contextmanager
    def refusing(self, refuse):
        usual, self.refuse = self.refuse, refuse
        try:
            yield True
        finally:
            self.refuse = usual


class _ProxyHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        proxy = self.server.proxy
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if refusal := proxy.refuse(self):
            status, content = refusal[0], f"<Error><Code>{refusal[1]}</Code></Error>".encode()
            headers = {"Content-Length": len(content)}
        elif len(body) < int(self.headers["Content-Length"] or 0):  # its sender was killed
            return
        else:
            with closing(HTTPConnection("127.0.0.1", proxy.port)) as server:
                server.request(self.command, self.path, body, dict(self.headers))
                reply = server.getresponse()
                status, content, headers = reply.status, reply.read(), dict(reply.headers)
            if headers.pop("Transfer-Encoding", None):
                headers["Content-Length"] = len(content)
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


def _free_ports(count):
    """The server binds them seconds later, so they must be ones that the kernel never hands out."""
    ports = set()
    while len(ports) < count:
        port = secrets.choice(BELOW_EPHEMERAL_PORTS)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports.add(port)
    return list(ports)
