"""The assessment of frames as the reader gives them."""

import io
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from pytest import approx
from pythermalcomfort.models import clo_tout, pmv_ppd_iso
from scipy.optimize import brentq

import comfortd
from comfortd.inputs.errors import InputError
from comfortd.inputs.schedule import Schedule
from comfortd.inputs.units import IP
from comfortd.logs.assessment.assess import assess
from comfortd.logs.assessment.assumptions import Assumptions
from comfortd.logs.report.figures import figures
from comfortd.logs.report.page import page
from comfortd.logs.report.rows import write_rows
from comfortd.logs.report.text import summary
from comfortd.logs.trends import Trends
from comfortd.models.bundle import default_bundle
from tests.shared_data import shared_file
from tests.sites.place import OFFICE, Place

MONDAY = datetime(2026, 7, 13, tzinfo=UTC)
HELD_RH = {"clo": 0.5, "humidity_hold": "rh"}
UNGUARDED = {"step": 0, "band": 0.45, "max_heating_setpoint": 30}


def peer_pmv(tdb, rh=50, clo=0.5):
    """At the defaults: 1.2 met, and 0.1 m/s plus 0.3 × 0.2 of body movement."""
    return pmv_ppd_iso(tdb, tdb, 0.16, rh, 1.2, clo, limit_inputs=False, round_output=False).pmv


def peer_root(vote):
    return brentq(lambda tdb: peer_pmv(tdb) - vote, 10, 40)


def log(minutes, start=MONDAY, timezone="UTC", **columns):
    frame = pl.DataFrame({"time": [start + timedelta(minutes=m) for m in minutes]})
    local = pl.col("time").dt.convert_time_zone(timezone).dt.replace_time_zone(None)
    columns = {"tdb": 25.0, "rh": 50.0} | columns
    return frame.with_columns(
        local=local,
        **{
            name: (pl.lit(x) if np.ndim(x) == 0 else pl.Series(x, strict=False)).cast(
                pl.Boolean if name == "occupied" else pl.Float64
            )
            for name, x in columns.items()
        },
    )


def assessed(zones, given=HELD_RH, skipped=None, **options):
    zones = zones if isinstance(zones, dict) else {"room": zones}
    return assess(Trends(zones, [], skipped or {}), Assumptions(given, default_bundle(), **options))


def room(*arguments, **options):
    return figures(assessed(*arguments, **options))["zones"]["room"]


def test_hours_and_kelvin_hours_follow_the_peers_band():
    found = room(log([0, 30, 60, 90], tdb=[20, 25, 29, 30]))
    hours = [found[f"hours_{kind}"] for kind in ("too_cool", "comfortable", "too_warm")]
    assert hours == [0.5, 0.5, 1.0]
    assert found["kelvin_hours_too_cool"] == approx(0.5 * (peer_root(-0.5) - 20), abs=0.03)
    assert found["kelvin_hours_too_warm"] == approx(29.5 - peer_root(0.5), abs=0.05)
    assert found["pmv_mean"] == approx(np.mean([peer_pmv(t) for t in (20, 25, 29, 30)]), abs=0.01)


def test_guards_move_the_recommendation_and_not_the_verdict():
    found = room(log([0, 60], tdb=29), HELD_RH | {"max_setpoint": 24, "band": 0.1})
    assert found["recommended"]["cooling_setpoint"] == 24
    assert found["kelvin_hours_too_warm"] == approx(2 * (29 - peer_root(0.5)), abs=0.1)


def test_comfort_limit():
    assert 0.2 < peer_pmv(26.5) < 0.5
    assert room(log([0, 60], tdb=26.5))["hours_too_warm"] == 0
    assert room(log([0, 60], tdb=26.5), comfort_limit=0.2)["hours_too_warm"] == 2


def test_a_gap_is_not_time_in_comfort():
    frame = log([0, 30, 60, 600, 630, 660, 690], tdb=[25, 25, 25, None, 25, 25, 25])
    found = room(frame)
    assert (found["hours_comfortable"], found["hours_in_gaps"]) == (3, 9)
    assert found["gaps"] == [{"start": "2026-07-13T01:30:00", "hours": 9}]
    assert room(frame, max_gap=10 * 3600)["hours_comfortable"] == 11.5


def test_a_trend_that_is_slowed_down_has_no_gaps():
    found = room(log([*range(120), *range(120, 600, 15)]))
    assert (found["hours_comfortable"], found["gaps"]) == (approx(9.75 + 1 / 60, abs=1e-4), [])


def test_one_row_has_a_vote_and_no_time():
    found = room(log([0]))
    assert (found["hours_occupied"], found["pmv_mean"]) == (0, approx(peer_pmv(25), abs=0.01))


@pytest.mark.parametrize(("start", "hours"), [("2026-03-28T23:00Z", 23), ("2026-10-24T22:00Z", 25)])
def test_the_day_that_the_clocks_change(start, hours):
    frame = log(range(0, 48 * 60, 30), datetime.fromisoformat(start), "Europe/Paris")
    found = room(frame, schedule=Schedule("Sun 00:00-24:00"))
    assert (found["hours_comfortable"], found["gaps"]) == (hours, [])


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("Mon-Fri 08:00-18:00", 50),
        ("mon – thu 8:15-12, 13-17; Saturday 9-13", 4 * 7.75 + 4),
        ("Mon,Wed 08:00-09:00, Fri-Sun 22:00-06:00", 2 + 24),
        ("Sat-Mon 0-24", 72),
        ("09:10-09:20", 7 / 6),
        ("weekdays 8-12; Mon 10-14", 22),
    ],
)
def test_a_schedule_counts_parts_of_rows_and_outranks_the_column(text, hours):
    found = room(log(range(0, 7 * 1440, 60), occupied=False), schedule=Schedule(text))
    assert found["hours_occupied"] == approx(hours, abs=1e-4)


@pytest.mark.parametrize("text", ["", "Mon-Fri", "Mon 8am-6pm", "Mun 8-9", "Mon 8-25", "Mon 8-8"])
def test_a_bad_schedule_is_refused(text):
    with pytest.raises(InputError, match="The schedule"):
        Schedule(text)


def test_unoccupied_rows_get_setbacks_and_no_verdict():
    result = assessed(log([0, 60, 120], tdb=[15, 25, 25], occupied=[False, True, None]))
    found = figures(result)
    assert [found[f"hours_{k}"] for k in ("too_cool", "comfortable", "unoccupied")] == [0, 2, 1]
    assert result.zones[0].rows["cooling_setpoint"][0] == 32


def test_ashrae_55s_clothing_comes_from_each_days_morning():
    outdoors = np.full(48, 8.0)
    outdoors[[6, 30]] = 0, 15
    clothing = (
        assessed(log(range(0, 2880, 60), t_out=outdoors), {"clo": "ashrae55"}).zones[0].rows["clo"]
    )
    from_six = np.repeat(clo_tout([0, 15]).clo_tout, [24, 18])
    assert clothing.to_numpy()[6:] == approx(from_six, abs=0.005)


def test_clothing_follows_the_running_mean_of_the_days_before():
    days = np.repeat([14.0, 22.0, 18.0, 30.0], 24) + np.tile([-3, 3], 48)
    clothing = assessed(log(range(0, 5760, 60), t_out=days), {}).zones[0].rows["clo"]
    a, b, c = 14 + 8 / 48, 22 - 4 / 48, 18 + 12 / 48  # a day's last hour leads to the next day
    means = [11 + 4, a, (b + 0.8 * a) / 1.8, (c + 0.8 * b + 0.64 * a) / 2.44]
    served = comfortd.pmv(tdb=25, rh=50, t_running_mean=means).clo_dynamic
    assert clothing.to_numpy()[6:] == approx(np.repeat(served, 24)[6:])


def test_a_few_per_cent_over_is_saturation():
    found = figures(assessed(log([0, 60], rh=[101.7, 140])))
    assert (found["skipped"], found["pmv_mean"]) == (1, approx(peer_pmv(25, rh=100), abs=0.01))


def test_no_clothing_is_never_guessed():
    with pytest.raises(InputError, match="--clo"):
        assessed(log([0, 60]), {})
    found = figures(assessed({"a": log([0, 60]), "b": log([0, 60], clo=0.5)}, {}))
    assert (found["rows"], found["skipped_reasons"]) == (2, {"no --clo or outdoor temperature": 2})


def test_skipped_rows_are_counted_by_reason():
    frame = log(
        range(0, 360, 60),
        tdb=[25, 85, 25, 25, 25, 25],
        rh=[50, 50, 0.5, None, None, None],
        dew_point=[None, None, None, None, 26, 13.86],  # 50 % at 25 °C
    )
    found = figures(assessed(frame, skipped={"": {"no time": 2}, "room": {"repeated": 1}}))
    assert (found["rows"], found["skipped"], found["zones"]["room"]["skipped"]) == (2, 7, 5)
    assert found["skipped_reasons"] == {
        "no time": 2,
        "repeated": 1,
        "tdb is outside -40 to 60 °C": 1,
        "rh looks like a fraction": 1,
        "no humidity": 1,
        "dew_point is above the air temperature": 1,
    }
    assert found["pmv_mean"] == approx(peer_pmv(25), abs=0.01)


@pytest.mark.parametrize(
    ("columns", "options", "kind"),
    [
        ({}, {"mode": "cooling"}, "overcooled"),
        ({"t_out": 28}, {}, "overcooled"),
        ({"t_out": 5}, {}, "overheated"),
        ({"t_out": 15}, {}, None),
        ({"t_out": 5, "heating_setpoint": 20, "cooling_setpoint": 25}, {}, "overcooled"),
        ({"heating_setpoint": 25, "cooling_setpoint": 28}, {}, "overheated"),
        ({"heating_setpoint": 20, "cooling_setpoint": 28}, {}, None),
    ],
)
def test_excess_counts_only_while_that_plant_ran(columns, options, kind):
    found = room(log([0, 60], **columns), HELD_RH | UNGUARDED, **options)
    excess = {"overcooled": peer_root(0.45) - 25, "overheated": 25 - peer_root(-0.45)}
    for name, kelvin in excess.items():
        assert found[f"kelvin_hours_{name}"] == approx(2 * kelvin * (name == kind), abs=0.1)
        assert found[f"hours_{name}"] == 2 * (name == kind)


def test_excess_is_unknown_without_evidence():
    assert room(log([0, 60]))["kelvin_hours_overcooled"] is None


def test_a_stuck_sensor():
    tdb = 25 + np.arange(48) % 2 / 10
    tdb[34:42] = 24.3
    coarse = np.where(np.arange(48) < 30, 50 + np.arange(48) % 2, 50)
    found = room(log(range(0, 2880, 60), tdb=tdb, rh=coarse))
    assert found["stuck"] == [{"sensor": "tdb", "start": "2026-07-14T10:00:00", "hours": 8}]


def test_spikes_are_skipped_and_real_changes_are_not():
    tdb = [25, 25, 40, 25, 0, 0, 0, 25, 17, 17.2, 17.1, 17]
    rh = [50, 95, *[50] * 10]
    found = room(log(range(12), tdb=tdb, rh=rh, t_out=[15, 15, 15, -40, *[15] * 8]))
    assert found["skipped_reasons"] == {"tdb is a suspect spike": 4, "rh is a suspect spike": 1}
    assert found["tdb_mean"] == approx(np.mean([25, 25, 25, 17, 17.2, 17.1, 17]), abs=0.01)
    assert "Suspect spikes of t_out, taken as blank: 1." in found["notes"]


@pytest.mark.parametrize("t_out", [5.0, 21.0, 30.0])
def test_the_advice_is_what_a_zone_would_give(t_out):
    place, minutes = Place(**OFFICE), range(5, 2 * 1440 + 12 * 60 + 1, 5)
    made = place.run(60 * minutes[-1], lambda: {"tdb": 21, "rh": 50, "t_out": t_out})
    start = datetime.fromtimestamp(place.now - 60 * minutes[-1], UTC)
    frame = log(minutes, start, tdb=21, t_out=t_out)
    row = assessed(frame, {}, schedule=Schedule(OFFICE["schedule"])).zones[0].rows[-1]
    # The zone may be a deadband and a step from its goal.
    assert row["heating_setpoint"].item() == approx(made.heating, abs=0.26)
    assert row["cooling_setpoint"].item() <= made.cooling + 0.26
    assert (row["verdict"].item() < 0, made.heating == 23) == (t_out > 20, t_out > 20)


def test_the_advice_for_a_real_room_is_comfortable_once_followed():
    path = shared_file("data/trends/lecture-room-singapore.csv")
    rows = comfortd.assess(path).to_frame().query("occupied_hours > 0")
    for edge in ("heating_setpoint", "setpoint", "cooling_setpoint"):
        # Once followed: with the same moisture, and with walls that have come along with the air.
        tdb, dew = rows[edge], comfortd.psychrometrics(tdb=rows.tdb, rh=rows.rh).dew_point
        room = {"tdb": tdb, "tr": tdb + rows.tr - rows.tdb, "dew_point": np.minimum(dew, tdb)}
        comfortable = abs(comfortd.pmv_exact(**room, clo=rows.clo).pmv) < 0.5
        assert (comfortable | (tdb == 23)).all()  # or at the ceiling on heating
        assert comfortable.mean() > 0.95


def test_inch_pound_steps_are_whole_degrees_fahrenheit():
    found = room(log([0, 60], setpoint=20), HELD_RH | {"step": 1, "v": 19.685}, units=IP)
    assert (found["tdb_mean"], found["real"]["setpoint"]) == (77, 68)
    assert found["recommended"]["setpoint"] == round(peer_root(0) * 1.8 + 32)


def test_zone_names_stay_text(browser):
    names = ["=1+1", "007", "<img src=x>$\\frac$", "Büro, 2\x1b[2J", "101"]
    result = assessed({name: log([0, 60]) for name in names} | {"dead": log([0], tdb=None)})
    found, file = figures(result), io.BytesIO()
    write_rows(result, file)
    labels = pl.read_csv(file.getvalue(), infer_schema=False)["zone"][::2].to_list()
    assert labels == ["'=1+1", "'007", *names[2:]]
    assert "\x1b" not in summary(found, result.assumptions)

    tab = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.set_content(page(result, found))
    assert tab.locator("section[id] h2").all_text_contents() == names
    assert (tab.locator("svg").count(), tab.locator("img").count()) == (20, 0)
    assert [url for url in requests if not url.startswith("data:")] == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    label = tab.locator("svg text", has_text="Hour of the day").first
    ink = tab.evaluate("getComputedStyle(document.body).color")
    assert label.evaluate("e => getComputedStyle(e).fill").lower() in (ink, "currentcolor")
    tab.close()


@pytest.mark.parametrize("rows", [3, 70_000])
def test_short_and_long_zones_keep_their_own_rows_and_report_all_progress(rows):
    rooms = {"warm": 30.0, "cool": 18.0}
    zones = {name: log(range(rows), tdb=tdb) for name, tdb in rooms.items()}
    seen = []
    assumptions = Assumptions(HELD_RH, default_bundle())
    found = assess(Trends(zones, [], {}), assumptions, lambda *step: seen.append(step[1:]))
    assert seen[-1] == (2 * rows, 2 * rows)
    for zone, vote in zip(found.zones, (0.5, -0.5), strict=True):
        beyond = zone.rows["outside_band"].to_numpy()
        assert abs(beyond - (rooms[zone.name] - peer_root(vote))).max() < 0.03
