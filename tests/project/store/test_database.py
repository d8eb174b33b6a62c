import sqlite3
from contextlib import closing
from pathlib import Path

from gmil_core.project.store import database


def test_a_path_with_two_leading_slashes_or_signs_of_a_uri_opens(tmp_path):
    """A Windows network path starts so."""
    path = Path(f"/{tmp_path}/50% é?#.sqlite")
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 7")
    with database.transaction(path) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (7,)
