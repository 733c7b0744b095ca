"""The operator's console, in Chromium against real servers."""

import json
import os
import re
import subprocess
from datetime import datetime

import pytest
from playwright.sync_api import expect

from tests.api.browsing import PHONE, overflows, sign_in, slow_down
from tests.connectors.peers.modbus import thermostat
from tests.connectors.rig import Rig
from tests.server import eventually, running
from tests.shared_data import program

KEYS = {role: f"the-{role}-key-0123456789abcdef" for role in ("admin", "push", "read")}
NAMED = ",".join(f"{role}-key:{role}:{key}" for role, key in KEYS.items())
NOON = datetime.fromisoformat("2026-01-13T12:00:00Z").timestamp()
HOSTILE = "<img src=x onerror=alert(1)>'\"${x}" + "W" * 40
# In such a room, ISO 7730 has PMV −0.75 at 22 °C and +0.77 at 27 °C, so about 0 at 24.5.
OFFICE = {"name": "Head office", "clo": 0.5, "vr": 0.1, "rh": 60, "step": 0.5, "timezone": "UTC"}
OFFICE |= {"band": 0.45}


@pytest.fixture(scope="module")
def site():
    """Its clock stands at noon, after six hours in which `hot` was comfortable for three."""
    env = {"COMFORTD_NAMED_KEYS": NAMED, "COMFORTD_PUBLIC_URL": "https://comfort.example"}
    with (
        running("--clock", "readings", env=env) as server,
        server.client(headers={"x-api-key": KEYS["admin"]}) as api,
    ):
        api.event_hooks["response"] = [lambda x: x.status_code == 404 or x.raise_for_status()]
        api.put("/buildings/hq", json=OFFICE)
        names = {"a-fine": "Café", "cold": "Store", "hot": "Attic", "mute": HOSTILE}
        for zone, name in names.items():
            api.put(f"/zones/{zone}", json={"building": "hq", "name": name})
        for step in range(-72, 1):
            tdb = [24.5, 22, 24.5 if step < -36 else 31, 24.5 if step < -60 else None]
            zones = {"id": list(names), "tdb": tdb}
            api.post("/buildings/hq/exchange", json={"time": NOON + 300 * step, "zones": zones})
        server.api = api
        yield server


@pytest.fixture
def api(site):
    return site.api


@pytest.fixture
def room(api):
    """A comfortable zone, outside the building, that a test may change."""
    profile = OFFICE | {"name": "Lab"}
    api.put("/zones/lab", json=profile)
    api.post("/zones/lab/readings", json={"tdb": 24.5})
    yield "/zones/lab"
    api.delete("/zones/lab")


@pytest.fixture
def visit(visit, site):
    """Opens the console with a role's key, on a clock that the test can wind on."""

    def opened(address="", role="admin", at=site, **options):
        page = visit(f"console{address}", at=at, **options)
        page.clock.install()
        if role:
            sign_in(page, KEYS[role])
        return page

    expect.set_options(timeout=15_000)
    return opened


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


def names(page):
    return page.locator(".zones tbody a")


def confirm(page, name):
    button(page, name).click()
    button(page.get_by_role("dialog"), name.split()[0] if "votes" in name else name).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def go(page, address, heading):
    page.evaluate("(address) => location.assign(address)", address)
    expect(page.get_by_role("heading", name=heading, level=2)).to_be_focused()


def test_rooms_that_need_attention_come_first_with_the_reason(visit, api):
    page = visit()
    expect(names(page)).to_have_text(["Attic", "Store", HOSTILE, "Café"])
    counts = ["1 Too warm", "1 Too cool", "1 Sensor trouble", "0 Overridden", "0 Disconnected"]
    expect(page.locator("button.tile")).to_have_text(counts)
    expect(page).to_have_title("(3) Head office · comfortd")
    hot, _, mute, fine = page.locator(".zones tbody tr").all()
    above = 31 - api.get("/zones/hot/setpoint").json()["cooling_setpoint"]
    for text in ("31.0 °C", "Too warm", f"{above:.1f} K above the cooling setpoint"):
        expect(hot).to_contain_text(text)
    expect(hot).to_contain_text("51 %")  # 37 of 72, since the jump is believed a reading late
    expect(mute).to_contain_text("The air temperature sensor has not reported lately")
    expect(mute).not_to_contain_text("24.5")
    expect(fine).to_contain_text(re.compile(r"Comfortable.*100\s%"))


def test_the_address_keeps_search_filter_and_order(visit):
    page = visit()
    page.get_by_label("Search zones").press_sequentially("CAFE fine")
    expect(names(page)).to_have_text(["Café"])
    button(page, "1 Too cool").click()
    expect(page.get_by_text("No zone matches.")).to_be_visible()
    button(page, "Clear the filters").click()
    page.get_by_label("Order").select_option("Coolest first")
    expect(names(page)).to_have_text(["Store", "Café", "Attic", HOSTILE])
    button(page, "1 Too warm").click()
    page.reload()
    expect(page.get_by_label("Order")).to_have_value("coolest")
    for leave in (page.go_back, page.get_by_role("link", name="← Zones").click):
        expect(names(page)).to_have_text(["Attic"])
        names(page).click()
        expect(page.get_by_role("heading", name="Attic")).to_be_focused()
        leave()
    expect(names(page)).to_have_text(["Attic"])
    go(page, "#zones/hot/%", "There is no such page")
    go(page, "#zones?sort=constructor&show=toString&rows=x", "Head office")
    expect(names(page)).to_have_count(4)


def test_a_zone_has_its_chart_and_its_setpoints_explained(visit, api, room):
    page = visit("?zone=hot", timezone_id="Asia/Tokyo")
    chart = page.get_by_role("img", name="ranged from 24.5 to 31.0 °C")
    chart.press("ArrowLeft")
    expect(page.locator(".readout")).to_contain_text("13 Jan, 12:00: room 31.0 °C")  # the zone's
    for span in ("Week", "Month"):
        page.get_by_label(span, exact=True).check()
        expect(chart).to_be_visible()
    page.get_by_label("Year", exact=True).check()
    expect(page.locator(".readout")).to_contain_text(re.compile(r"from 2[78]\.\d"))  # a day's mean
    assert page.url.endswith("/console#zones/hot?span=year")
    with page.expect_download() as saved:
        button(page, "Download as a table").click()
    assert "2026-01-13T11:00:00Z" in saved.value.path().read_text()

    api.patch(room, json={"offset": 1, "max_setpoint": 26})
    go(page, "#zones/lab", "Lab")
    steps = card(page, "Why these setpoints").locator("tbody tr")
    expect(steps.last).to_contain_text(re.compile(r"highest allowed setpoint.*26\.0\s°C$"))
    comfort, _, dial, *_ = (float(x.split()[-2]) for x in steps.all_inner_texts())
    assert (comfort, dial - comfort) == pytest.approx((26, 1), abs=0.25)  # PMV 0.45 at 26 °C
    newest = card(page, "Changes of setpoints").locator("tbody tr").first
    expect(newest).to_contain_text(re.compile("Settings were edited.*by admin-key"))


def test_long_lists_start_with_what_matters(visit, api, room):
    others = [f"/zones/z{number}" for number in range(50)]
    for path in others:
        api.put(path, json={"building": "hq", "tdb": 24.5})
        api.put(f"{room}/override", json={"occupied": False, "minutes": 1})
        api.delete(f"{room}/override")
    api.patch(room, json={"offset": 2})
    page = visit("#zones?building=hq&sort=name")
    expect(page.get_by_text("Showing 50 of 54 zones")).to_be_visible()
    button(page, "Show more").click()
    expect(names(page).last).to_have_text("z49")  # and not z9
    go(page, "#zones/lab", "Lab")
    changes = card(page, "Changes of setpoints")
    button(changes, "Show earlier ones").click()
    expect(changes.locator("tbody tr")).to_have_count(100)
    expect(changes.locator("tbody tr").first).to_contain_text("Settings were edited")
    for path in others:
        api.delete(path)


def test_votes_that_a_limit_holds_back_are_not_shown_as_applied(visit, api, room):
    limits = {"min_setpoint": 24, "min_cooling_setpoint": 27, "max_heating_setpoint": 24}
    api.patch(room, json=limits)
    api.post(f"{room}/votes", json={"vote": -3})
    api.delete(f"{room}/votes", params={"to": int(NOON)})
    for voter in range(12):
        api.post(f"{room}/votes", json={"vote": 2, "voter": str(voter)})
    eventually(lambda: api.get(room).json()["vote_asked"] == -2)
    page = visit("#zones/lab")
    votes = card(page, "Votes")
    expect(votes.locator("dd")).to_have_text(["2.0 K cooler", "No change", "No change"])
    expect(votes.get_by_role("row", name="Warm 12", exact=True)).to_be_visible()
    votes.get_by_text("1 vote not used").click()
    expect(votes.get_by_role("row", name="Cold at 24.5 °C Not used: withdrawn")).to_be_visible()
    api.patch(room, json=dict.fromkeys(limits) | {"max_heating_setpoint": 26})
    page.clock.run_for(15_000)
    expect(votes.locator("dd")).to_have_text(["2.0 K cooler"] * 3)
    confirm(page, "Withdraw votes")
    expect(votes.locator("dd")).to_have_text(["No change"] * 3)


def test_an_override_on_a_slow_network_is_sent_once_and_can_be_ended(visit, api, room):
    page, sent = visit("#zones/lab", expected="422"), []
    slow_down(page, 150)
    page.on("request", lambda request: request.method == "PUT" and sent.append(request))
    button(page, "Override").click()
    page.get_by_label("Heat below").fill("25")
    page.get_by_label("Cool above").fill("22")
    button(page, "Start the override").dblclick()
    refusal = page.get_by_role("dialog").get_by_role("alert")
    expect(refusal).to_have_text("Heating setpoint is above cooling setpoint.")
    assert len(sent) == 1
    page.get_by_label("Heat below").fill("20,5")
    page.clock.run_for(15_000)  # an update leaves what was typed
    page.keyboard.press("Enter")
    expect(page.get_by_text("Held at 20.5 to 22.0 °C until")).to_contain_text("14:00, by admin-key")
    assert api.get(f"{room}/setpoint").json()["heating_setpoint"] == 20.5
    button(page, "End the override").click()
    expect(page.get_by_text("Held at")).to_have_count(0)
    assert api.get(room).json()["override"] is None


def test_a_late_reply_does_not_show_under_another_zones_address(visit):
    page, held = visit(), []
    page.route("**/zones/hot/learned", lambda route: held.append(route))
    with page.expect_request("**/zones/hot/learned"):
        page.get_by_role("link", name="Attic").click()
    expect(page.get_by_text("Loading…")).to_be_visible()
    go(page, "#zones/cold", "Store")
    with page.expect_request_finished(lambda request: request.url.endswith("/hot/learned")):
        held[0].continue_()
    page.wait_for_timeout(200)
    expect(card(page, "Now")).to_contain_text("22.0 °C")


def test_a_building_and_a_zone_from_creation_to_deletion(visit, api):
    program("curl")
    page = visit("#new-building", expected="400|404")
    page.get_by_label("Id", exact=True).fill("hq")
    page.get_by_label("Units").select_option("°F")
    page.get_by_label("Clothing").fill("0.5")
    button(page, "Add the building").click()
    expect(page.get_by_text("Another building has this id.")).to_be_visible()
    assert api.get("/buildings/hq").json()["units"] == "si"
    page.get_by_label("Id", exact=True).fill("annex")
    page.keyboard.press("Enter")
    card(page, "annex").get_by_role("link", name="0 zones").click()
    page.get_by_role("link", name="Add a zone").click()
    expect(page.get_by_label("Clothing")).to_have_attribute(
        "placeholder", "0.5 (from the building)"
    )
    expect(page.get_by_label("Highest setpoint when occupied")).to_have_attribute(
        "placeholder", "86 (default)"
    )
    page.get_by_label("Id", exact=True).fill("room:1")
    page.get_by_label("Occupied hours").fill("weekdays")
    page.get_by_label("Holidays").fill("2026-12-25, 2026-12-26")
    button(page, "Add the zone").click()
    expect(page.locator("[aria-invalid=true]")).to_be_focused()
    page.get_by_label("Occupied hours").fill("Mon-Fri 08:00-18:00")
    page.keyboard.press("Enter")

    env = os.environ | {"no_proxy": "*", "COMFORTD_KEY": KEYS["push"]}
    for label in ("Send readings", "Fetch the setpoints"):
        line = page.get_by_role("textbox", name=label).input_value()
        reply = json.loads(subprocess.check_output(["sh", "-c", line], env=env, timeout=30))
    assert (reply["status"], reply["units"]) == ("ok", "ip")
    assert KEYS["admin"] not in page.content() + page.url + line

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Holidays").fill("")
    page.get_by_label("Dial").fill("-1,5")
    page.get_by_label("Building", exact=True).select_option("None")
    api.patch("/zones/room:1", json={"met": 1.4, "band": 0.3})  # a colleague's edit
    button(page, "Save").click()
    expect(card(page, "Now")).to_contain_text("72.0 °F")
    kept = {"schedule": "Mon-Fri 08:00-18:00", "met": 1.4, "band": 0.3, "units": "ip"}
    assert api.get("/zones/room:1").json()["profile"] == kept | {"offset": -1.5}

    page.get_by_role("link", name="Settings").click()
    confirm(page, "Delete this zone")
    go(page, "#buildings/annex/settings", "Settings of annex")
    confirm(page, "Delete this building")
    assert {api.get(x).status_code for x in ("/zones/room:1", "/buildings/annex")} == {404}
    go(page, "#zones/room:1", "There is no such zone")


def test_an_older_tab_keeps_the_printed_link_and_the_sheet_names_the_room(visit, api, room):
    page = visit("#zones/lab", expected="409")
    expect(button(page, "Make a link")).to_be_visible()
    printed = api.post(f"{room}/vote-link").json()["url"]
    button(page, "Make a link").click()
    expect(page.get_by_label("Address")).to_have_value(printed)
    expect(card(page, "Voting link")).to_contain_text("The service listens on this machine only")

    page.get_by_role("link", name="Sheet to print").click()
    code = page.locator(".sheet img")
    assert code.evaluate("x => x.decode().then(() => x.naturalWidth)") > 100
    page.emulate_media(media="print")
    on_paper = page.inner_text("body")
    assert on_paper.startswith("Lab\n") and on_paper.strip().endswith(printed)
    assert "Point your phone's camera at the code" in on_paper
    page.emulate_media(media="screen")

    page.go_back()
    button(page, "Replace").click()
    page.keyboard.press("Escape")
    assert api.get(f"{room}/vote-link").json()["url"] == printed
    confirm(page, "Replace")
    expect(page.get_by_label("Address")).not_to_have_value(printed)
    confirm(page, "Revoke")
    expect(button(page, "Make a link")).to_be_visible()
    assert api.get(f"{room}/vote-link").json()["url"] is None


def test_each_role_is_offered_only_what_it_may_do(visit):
    page = visit("/#zones/mute", role=None, expected="401")
    sign_in(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("does not know that key")
    changes = re.compile("^(Override|Remove|Learn afresh|Make a link)$")
    for role, key in KEYS.items():
        sign_in(page, key)
        expect(card(page, "Sensors")).to_contain_text("Silent")
        expect(page.get_by_role("button", name=changes)).to_have_count(4 * (role == "admin"))
        page.get_by_role("link", name="Settings").click()
        expect(page.get_by_label("Clothing")).to_be_enabled(enabled=role == "admin")
        page.go_back()
        button(page, "Use another key").click()
    assert page.evaluate("localStorage.length + sessionStorage.getItem('comfortd-key')") == "0"


def test_on_a_phone_a_hostile_name_stays_text_and_nothing_scrolls_sideways(visit, api):
    api.put("/buildings/odd", json={"name": HOSTILE})
    api.post("/zones/mute/vote-link")
    page = visit("#buildings", **PHONE)
    expect(card(page, HOSTILE)).to_be_visible()
    for address, heading in {
        "#zones": "All zones|Head office",
        "#buildings": "Buildings",
        "#zones/mute/sheet": "^<img",
        "#zones/mute/settings": "Settings of <img",
        "#zones/mute": "^<img",
    }.items():
        go(page, address, re.compile(heading))
        expect(page.get_by_text("Loading…")).to_have_count(0)
        assert HOSTILE in page.text_content("main")
        assert not overflows(page), address
    button(page, "Override").tap()
    assert page.get_by_role("dialog").evaluate("x => x.scrollWidth <= x.clientWidth")
    assert page.locator("img[src=x]").count() == 0
    api.delete("/buildings/odd")
    api.delete("/zones/mute/vote-link")


def test_it_updates_itself_and_says_when_it_cannot(visit, api, room):
    page = visit("#zones?search=lab", expected="ERR_FAILED|502")
    expect(page.locator(".air")).to_have_text("24.5 °C")
    api.post(f"{room}/readings", json={"tdb": 25})
    page.clock.run_for(15_000)
    expect(page.locator(".air")).to_have_text("25.0 °C")
    for answer, message in (
        (lambda route: route.abort(), "does not answer"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), "status 502"),
        (lambda route: route.fulfill(body="<h1>Log in</h1>"), "other than the service"),
    ):
        page.route("**/overview", answer)
        page.clock.run_for(15_000)
        expect(page.get_by_role("alert")).to_contain_text(re.compile(f"Not updating.*{message}"))
        expect(page.locator(".air")).to_have_text("25.0 °C")
    expect(page).to_have_title(re.compile("Not updating"))
    page.unroute("**/overview")
    page.clock.run_for(5_000)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_shadow_mode_a_lost_device_and_a_stopped_service(visit, tmp_path):
    with thermostat(tmp_path) as peer:
        rig = Rig(peer, tmp_path)
        rig.configure("shadow")
        with rig.serving() as api:
            eventually(lambda: api.get("/overview").json()["zones"][0]["device_heating_setpoint"])
            page = visit(at=rig.server, role=None, expected="ERR_CONNECTION")
            expect(page.get_by_label("Connectors")).to_contain_text("Connected Modbus, in shadow")
            expect(page.locator(".ours")).to_have_text("{:.1f} to {:.1f} °C".format(*rig.wanted()))
            expect(page.locator(".theirs")).to_have_text("19.0 to 27.0 °C")
            page.get_by_role("link", name="Connector bms").click()
            expect(page.get_by_role("row", name="Cooling setpoint")).to_contain_text("Not written")
            go(page, "#zones/den", "den")
            button(page, "Make a link").click()
            expect(card(page, "Voting link")).to_contain_text("Phones cannot reach this address")
            peer.stop()
            eventually(lambda: rig.status()["state"] == "disconnected")
            go(page, "#zones", "All zones")
            expect(button(page, "1 Disconnected")).to_be_visible()
            peer.start()
            api.delete("/zones/den")
            page.clock.run_for(15_000)
            expect(page.get_by_role("heading", name="No zones yet")).to_be_visible()
    page.clock.run_for(15_000)
    expect(page.get_by_role("alert")).to_contain_text("Not updating. The service does not answer")


def test_a_closed_console_says_how_to_open_it(visit):
    page = visit(role=None, expected="403")
    closed = {"error": "forbidden", "field": None, "message": "Zones need COMFORTD_API_KEYS."}
    page.route("**/session", lambda route: route.fulfill(status=403, json=closed))
    sign_in(page)
    expect(page.locator("main")).to_contain_text("Start the service with COMFORTD_API_KEYS")


def test_the_policy_is_that_of_the_calculator(api):
    policies = {api.get(path).headers["content-security-policy"] for path in ("/", "/console")}
    assert len(policies) == 1
