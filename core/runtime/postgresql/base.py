"""Django's PostgreSQL backend, which never lends a pooled connection that the server has closed.

CONN_HEALTH_CHECKS would cost a round trip for every commit, and sleeps ever longer between the dead ones.
"""

import select
from typing import Any

import psycopg
from django.db.backends.postgresql import base


def _is_hung_up(connection: psycopg.Connection[Any]) -> bool:
    """The server says nothing to an idle connection but goodbye."""
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    return bool(poll.poll(0))


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        while self.pool and _is_hung_up(connection):
            connection.close()
            self.pool.putconn(connection)
            connection = super().get_new_connection(conn_params)
        return connection
