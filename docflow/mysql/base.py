from collections.abc import Sequence
from typing import Any

from django.db import DatabaseError, IntegrityError
from django.db.backends.mysql import base
from MySQLdb import connections

from docflow.database import chunks_by_length


class Connection(connections.Connection):
    """Sends the statements that were put off in front of the next one, which raises for them."""

    def __init__(self, **parameters: Any) -> None:
        self._put_off: list[bytes] = []
        super().__init__(**parameters)

    def put_off(self, sql: str, values: Sequence[object] = ()) -> None:
        self._put_off.append(sql.encode() % tuple(map(self.literal, values)))

    def query(self, query: str | bytes) -> None:
        earlier, self._put_off = self._put_off, []
        statements = [*earlier, query.encode() if isinstance(query, str) else query]
        for some in chunks_by_length(statements, len):
            super().query(b";".join(some))
            for _ in some[1:]:
                self.next_result()

    def commit(self) -> None:
        self.query(b"COMMIT")

    def rollback(self) -> None:
        self._put_off.clear()
        super().rollback()


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        return Connection(**conn_params)

    def _start_transaction_under_autocommit(self) -> None:
        """Without this, Django asks the server to turn autocommit off, and later on again."""
        self.connection.put_off("BEGIN")

    def _savepoint(self, sid: str) -> None:
        """Callers catch IntegrityError around a savepoint, and must not catch an earlier one."""
        try:
            super()._savepoint(sid)  # type: ignore[misc]
        except IntegrityError as error:
            raise DatabaseError(*error.args) from error
