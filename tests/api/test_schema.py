"""Schemathesis against the service's own OpenAPI document."""

import json

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from comfortd.formats.calculations import CALCULATIONS
from tests.api import record_examples

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
EXAMPLES = {calculation.path: calculation.example for calculation in CALCULATIONS}
EXAMPLES |= {"/zones/{id}/readings": {"tdb": 24}, "/zones/{id}/votes": {"vote": 1}}
EXAMPLES |= {"/buildings/{id}/readings": {"t_out": 5}, "/buildings/{id}/exchange": {"t_out": 5}}
EXAMPLES |= {
    f"/{x}/{{id}}/override": {"occupied": True, "minutes": 5} for x in ("zones", "buildings")
}
QUERIES = {"DELETE /zones/{id}/votes": {"link": "0a1b2c3d"}}


@pytest.fixture(scope="module")
def operations(server):
    schema = schemathesis.openapi.from_url(f"{server.url}/openapi.json")
    schema.validate()
    return [found.ok() for found in schema.get_all_operations()]


def fuzz(operation, mode, check):
    @given(operation.as_strategy(generation_mode=mode))
    @settings(max_examples=6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    def run(case):
        check(case)

    run()


def test_generated_requests_get_replies_within_the_schema(operations, client):
    answered = set()

    def check(case):
        case.call_and_validate(checks=CHECKS)
        # Random fields seldom make a valid room, so try them one at a time in a valid one too.
        example = EXAMPLES.get(case.path.removesuffix("/batch"), {})
        place = "body" if case.method in ("POST", "PUT", "PATCH") and case.media_type else "query"
        if "{id}" in case.path:
            example = example if place == "body" else QUERIES.get(case.operation.label, {})
            case.path_parameters = {"id": "fuzzed"}
        for name, value in [(None, None), *list((getattr(case, place) or {}).items())[:3]]:
            if "{id}" in case.path:
                client.put("/buildings/fuzzed", json={})
                client.put("/zones/fuzzed", json={"clo": 1, "rh": 50})
                client.post("/zones/fuzzed/vote-link")
            setattr(case, place, ({name: value} if name else {}) | example)
            if case.call_and_validate(checks=CHECKS).status_code < 300:
                answered.add(case.operation.label)

    for operation in operations:
        fuzz(operation, GenerationMode.POSITIVE, check)
    # No request can make a connector, which comes from the settings.
    assert answered == {operation.label for operation in operations} - {
        "GET /connectors/{id}",
        "POST /connectors/{id}/resume",
    }


def test_requests_against_the_schema_get_replies_within_it(operations):
    for operation in operations:
        if operation.path.removesuffix("/batch") in EXAMPLES or operation.method == "put":
            fuzz(operation, GenerationMode.NEGATIVE, lambda x: x.call_and_validate(checks=CHECKS))


def test_every_json_reply_has_an_example(client):
    for path, operations in client.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            for status, reply in operation["responses"].items():
                content = reply.get("content", {}).get("application/json")
                # The recording has no connector, which needs a device.
                if content and (path, status) != ("/connectors/{id}", "200"):
                    assert "example" in content, f"{method} {path}: {record_examples.__doc__}"


def test_example_replies_are_what_the_example_requests_get(client):
    paths = client.get("/openapi.json").json()["paths"]
    for path in (x.path + ending for x in CALCULATIONS for ending in ("", "/batch")):
        operation = paths[path]["post"]
        shown = operation["responses"]["200"]["content"]["application/json"]["example"]
        assert client.post(path, json=record_examples.example_request(operation)).json() == shown

    def fields(recording):
        return {(x, status): set(y) for x in recording for status, y in recording[x].items()}

    recorded = json.loads(record_examples.FILE.read_text("utf-8"))
    assert fields(recorded) == fields(record_examples.record()), record_examples.__doc__


def test_execute_is_in_sight_when_a_calculation_is_opened(server, browser):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(f"{server.url}/docs/")
    block = page.locator("#operations-setpoint-get_setpoint")  # which has the most fields
    block.locator(".opblock-summary-control").click()
    button = block.locator("button.execute").bounding_box()
    assert button["y"] + button["height"] - block.bounding_box()["y"] < 720
    assert block.locator("tr[data-param-name]").first.get_attribute("data-param-name") == "tdb"
    page.close()
