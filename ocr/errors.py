"""The error for input that only its sender can correct."""


class DocumentError(Exception):
    """A file or request that can never succeed as it is, so trying again is pointless.

    `code` is stable, for programs. `message` tells the sender what is wrong and what to try.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
