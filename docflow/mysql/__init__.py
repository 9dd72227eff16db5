"""Django's backend for MySQL and MariaDB, with one round trip fewer in each transaction."""
