"""The connectors' file and point lists."""

import pytest

from comfortd.connectors.points import read_points
from comfortd.connectors.settings import read_connectors
from comfortd.inputs.errors import InputError

HEAD = "target,field,device,point,unit,scale\n"
CLEAN = HEAD + "vav-1,tdb,1,holding:0,F,0.1\nvav-1,cooling_setpoint,1,holding:1,F,\n"
FILE = "connectors:\n  - {name: a, protocol: modbus, address: '127.0.0.1:1', points: p.csv%s}\n"


def points(tmp_path, content):
    (tmp_path / "p.csv").write_bytes(content)
    return [
        (x.target, x.field, x.device, x.point, x.scale, x.written)
        for x in read_points(tmp_path / "p.csv")
    ]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("0.1", "0,1")).encode(),
        ("Level 2,,\n\n" + CLEAN.replace("\n", ",,\n") + ",,,\n").encode(),
        CLEAN.replace(",", "\t").replace("target\tfield", "Target\t Field ").encode(),
        CLEAN.replace(",F", ",°F").encode("cp1252"),
        CLEAN.replace(",1,", ",1.0,").encode(),
        CLEAN.replace("\n", ",2,x\n").replace(",2,x", ",Floor,Notes", 1).encode(),
    ],
)
def test_a_list_as_spreadsheets_save_it(tmp_path, saved):
    assert points(tmp_path, saved) == [
        ("vav-1", "tdb", "1", "holding:0", 0.1, False),
        ("vav-1", "cooling_setpoint", "1", "holding:1", 1.0, True),
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,tbd,1,holding:0", "row 2: 'tbd' is not a field; did you mean tdb"),
        ("a,tdb,1,holding:0,C,0,1", "row 2: a cell is under no column"),
        ("a,tdb,1,holding:0,bar", "row 2: tdb is in °C or °F"),
        ("a b,tdb,1,holding:0", "row 2: the target"),
        ("a,rh,1,holding:0\n\na,dew_point,1,holding:1", "row 4: .* is in row 2 too"),
        ("a,setpoint,1,holding:0\nb,setpoint,1,holding:0", "row 3: the written point is in row 2"),
        ("a,setpoint,1,input:0", "row 2: setpoint is written"),
        ("a,tdb,x,holding:0", "row 2: the device is a unit id"),
    ],
)
def test_a_wrong_row_is_named(tmp_path, rows, cause):
    (tmp_path / "p.csv").write_text(HEAD + rows)
    (tmp_path / "c.yaml").write_text(FILE % "")
    with pytest.raises(InputError, match=cause):
        read_connectors(tmp_path / "c.yaml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FILE % ", intervall: 5", "did you mean interval"),
        (FILE % ", mode: on", "mode: Input should be 'shadow' or 'control'"),
        (FILE % "" + FILE.partition("\n")[2] % "", "two connectors are named a"),
        (FILE.replace("modbus", "knx") % "", "needs a protocol"),
        ("connectors: [\npassword: secret", "line 2 is not valid YAML.$"),
        ("", "must hold only"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, text, cause):
    (tmp_path / "p.csv").write_text(CLEAN)
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_connectors(tmp_path / "c.yaml")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(HEAD, "has no points"), (CLEAN.replace("unit", "Units"), "units is not a column.*unit")],
)
def test_a_list_that_is_empty_or_has_a_strange_column(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        points(tmp_path, content.encode())


def test_values_keep_their_spelling_and_are_checked(tmp_path):
    file, head = tmp_path / "p.csv", "target,field,point,values,scale\n"
    file.write_text(head + "a,in_control,x,ON=true; Off=False")
    assert read_points(file)[0].values == (("ON", "true"), ("Off", "false"))
    for row, cause in {
        "a,in_control,x,ON=true": "a raw value for each of true, false",
        "a,occupied,x,ON=true;on=false": "has on twice",
        "a,occupied,x,1=maybe": "in values",
        "a,occupied,x,1=true,0.1": "leave scale blank",
    }.items():
        file.write_text(head + row)
        with pytest.raises(InputError, match=cause):
            read_points(file)
