from io import StringIO

from django.core.management import call_command
from django.db import connection

from core.audit import sealing
from core.audit.trail import Personal, record

OTHER_KEY = "11" * 32


def audit(*arguments):
    out = StringIO()
    call_command("audit", *map(str, arguments), stdout=out)
    return out.getvalue().strip()


def sql(statement, *values):
    with connection.cursor() as cursor:
        cursor.execute(statement, values or None)


def history(seals=3):
    """Each seal covers an event on a long chain, and a short chain of its own."""
    for n in range(seals):
        record("thing:long", "thing.changed", "system", {"n": n, "text": "中文\u2028line"})
        record(f"thing:{n}", "thing.made", "system", {"n": n}, Personal("mei", {"said": "a secret"}))
        sealing.seal()


def every_table():
    """Each table's rows as text."""
    with connection.cursor() as cursor:
        found = {}
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            found[table] = str(cursor.fetchall())
        return found
