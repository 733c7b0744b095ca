"""The disk that a zone's record takes. With -s it prints the figures that the manual gives."""

import math
import sqlite3
from contextlib import closing

from comfortd.formats.exchange import SentExchange
from comfortd.sites.history import KEPT_IN_DETAIL
from comfortd.sites.state import HOUR, PERIOD
from tests.zones.room import MIDNIGHT, opened


def test_a_zone_takes_a_few_megabytes_in_its_first_year(tmp_path):
    ids = [f"vav-{n:04}" for n in range(20)]
    with opened(f"sqlite:///{tmp_path / 'site.db'}") as site:
        site.profiles.put_building("hq", {"clo": 0.7, "schedule": "08:00-18:00"}, None)
        for name in ids:
            site.profiles.put_zone(name, {"building": "hq"}, None)
        for n in range(288):
            swing = math.sin(n / 20)
            columns = {"id": ids, "tdb": 23 + swing, "rh": 45 + 15 * swing, "occupied": n % 12 < 6}
            sent = SentExchange({"zones": columns})
            with site.at(MIDNIGHT + n * PERIOD) as sent.at:
                site.exchange.run(["hq"], sent.ids, sent.readings_of, "bms")
    size = {}
    with closing(sqlite3.connect(tmp_path / "site.db")) as database:
        pages = "SELECT sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) WHERE tbl_name = ?"
        for table in ("samples", "hours", "changes"):
            [rows] = database.execute(f"SELECT count(*) FROM {table}").fetchone()
            size[table] = database.execute(pages, [table]).fetchone()[0] / rows
    rows = {"samples": KEPT_IN_DETAIL / PERIOD, "hours": 365 * 86400 / HOUR, "changes": 365 * 20}
    year = {table: round(size[table] * rows[table]) for table in size}
    print(size, year)
    assert sum(year.values()) < 4e6
