import pytest

from comfortd.logs.read_options import TrendOptions
from comfortd.logs.table import TableError, read_table


@pytest.mark.parametrize(
    "content",
    [
        b"t,p\n1.5,2\n-3,\n",
        b'\xef\xbb\xbf"t","p"\r\n"1.5", 2\r\n-3,\r\n,\r\n\r\n',
        b"t;p\n1,5;2\n-3;\n",
        b"t\tp\n1,5\t2\n-3\t\n",
        b"\nt\tp\n1.5\t2\n-3\t\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(tmp_path, content):
    path = tmp_path / "table[1].csv"
    path.write_bytes(content)
    assert read_table(path).to_dict(as_series=False) == {"t": [1.5, -3.0], "p": [2.0, None]}


def test_a_comma_within_a_comma_separated_cell_stays_text(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text('t,p\n10,"1,228"\n')
    assert read_table(path).row(0) == (10.0, "1,228")


def test_utf_16_is_refused_with_the_remedy(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("t,p\n1,2\n", encoding="utf-16")
    with pytest.raises(TableError, match="save it as CSV UTF-8"):
        read_table(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TableError, match=r"absent\.csv cannot be read"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "content",
    [
        "Pump test, March\n\nt;p\n1,5;2\n-3;1.200,5\nTotal;1202,5\n",
        "Site,North\nExported,2026-07-14\n\nt,p\n1.5,2\n−3,1200.5\n*** End ***\n",
        '"t","p"\n"1",1.5,2\n"2",-3,1200.5\n',
        'sep=,\rt,p\r1.5,2\r-3,"1,200.5"\r',
    ],
)
def test_what_surrounds_a_table_is_left_out(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_text(content, encoding="utf-8", newline="")
    assert read_table(path).to_dict(as_series=False) == {"t": [1.5, -3.0], "p": [2.0, 1200.5]}


@pytest.mark.parametrize(("decimal", "value"), [(None, "1.234"), (".", 1.234), (",", 1234)])
def test_three_digits_after_a_point_need_the_decimal_sign(tmp_path, decimal, value):
    path = tmp_path / "table.csv"
    path.write_text("t;p\n1;1.234\n")
    assert read_table(path, TrendOptions(decimal=decimal))["p"][0] == value


def test_a_bare_decimal_comma_between_commas_is_refused(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("t,p\n0,0,611\n1,0,657\n")
    with pytest.raises(TableError, match="more fields than the header"):
        read_table(path)


def test_a_stated_encoding_is_used(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("t °C\tp\n1\t2\n", encoding="utf-16")
    assert read_table(path, TrendOptions(encoding="utf-16")).columns == ["t °C", "p"]
    with pytest.raises(TableError, match="--encoding klingon"):
        read_table(path, TrendOptions(encoding="klingon"))
