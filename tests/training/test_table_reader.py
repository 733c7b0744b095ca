import pytest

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
