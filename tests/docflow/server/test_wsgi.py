import socket
import struct
from urllib.parse import urlsplit

from tests.service import eventually


def test_an_upload_whose_connection_is_reset_leaves_no_file(service):
    def unfinished():
        return list(service.data.rglob("*.upload.broken"))

    start = (
        "POST /api/v1/jobs/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999\r\n"
        f"Authorization: {service.api.headers['Authorization']}\r\n"
        "Content-Type: multipart/form-data; boundary=x\r\n\r\n"
        "--x\r\nContent-Disposition: form-data; name=file; filename=a.broken\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", urlsplit(service.url).port)) as connection:
        connection.sendall(start.encode() + bytes(300_000))
        eventually(unfinished)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    eventually(lambda: not unfinished(), seconds=20)
