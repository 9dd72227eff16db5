from django.db.backends.mysql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def _start_transaction_under_autocommit(self) -> None:
        """Without this, Django asks the server to turn autocommit off, and later on again."""
        with self.wrap_database_errors:
            self.connection.query("BEGIN")
