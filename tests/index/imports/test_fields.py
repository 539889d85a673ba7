from pathlib import Path

import pytest

from index.errors import BadInput
from index.imports.fields import number_in, read_rows
from index.imports.names import match_names

ROWS = [("a.jpg", {"year": "1900", "architect": "Plečnik, J."}), ("b.jpg", {"year": "", "architect": "Ng"})]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        'photo,year,architect\na.jpg,1900,"Plečnik, J."\nb.jpg,,Ng\n',
        "sep=;\r\nFile Name;YEAR;Architect;;\r\na.jpg;1900;Plečnik, J.;;\r\n;;;;\r\nb.jpg;;Ng;;\r\n",
        "Survey, spring\r\r Year \tarchitect\tPath\r1900\tPlečnik, J.\ta.jpg \r\tNg\tb.jpg",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text, encoding):
    (tmp_path / "f.csv").write_bytes(text.encode(encoding))
    assert list(read_rows(tmp_path / "f.csv", None, None).values()) == ROWS


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("photo,architect\na,Müller\n".encode("cp1252"), "not UTF-8"),
        (b"year,architect\n1900,Ng\n", "column called photo"),
        (b"photo,year,Year\na,1,2\n", "two columns"),
        (b"photo,architect\na,Ng, J.\n", "line 2"),
        (b'photo,architect\na,"Ng\nb,Li\n', "not valid CSV"),
    ],
)
def test_doubtful_tables_name_the_cause(tmp_path, data, cause):
    (tmp_path / "f.csv").write_bytes(data)
    with pytest.raises(BadInput, match=cause):
        read_rows(tmp_path / "f.csv", None, None)


def test_numbers():
    assert [number_in(text) for text in ("1900", "-3,5", "3.25", "1,234", "c. 1900", "nan")] == [
        1900,
        -3.5,
        3.25,
        None,
        None,
        None,
    ]


def test_names_match_by_their_endings():
    paths = [
        Path(name)
        for name in ("/p/x.jpg", "/p/a/x.jpg", "/p/a/y.jpg", "/p/b/y.jpg", "/p/e\u0301.JPG", "/p/z.jpg", "/p/z.png")
    ]
    wanted = {
        "x.jpg": [0],
        "a\\x.jpg": [1],
        "y.jpg": [2, 3],
        "c/y.jpg": [],
        "É.jpg": [4],
        "D:\\old\\p\\z.jpg": [5],
        "z": [6],
        "": [],
    }
    assert match_names(wanted, paths) == {name: [paths[i] for i in found] for name, found in wanted.items()}


def test_rows_that_match_no_photo_or_disagree_are_reported(library, tmp_path):
    (tmp_path / "f.csv").write_text("photo,year\nhouse-01,1700\nnowhere,1\nhouse-02,1\nhouse-02.jpg,2\nhouse-03,\n")
    report = library.import_fields(tmp_path / "f.csv")
    assert (report.photos, list(report.problems)) == (2, [3, 4, 5])
    assert (library.photo(1).fields["year"], list(library.photo(3).fields)) == ("1700", ["district"])


@pytest.mark.parametrize("text", ["1,234.5", "1.234,5", "1\xa0234,5", "1'234.5", "1.2345E+03", "１２３４．５"])
def test_numbers_as_each_locale_writes_them(text):
    assert number_in(text) == 1234.5


def test_a_number_that_reads_two_ways_is_named(library, tmp_path):
    (tmp_path / "f.csv").write_text("photo;area\nhouse-01;1,234\n")
    assert library.import_fields(tmp_path / "f.csv").doubts[0].startswith("1,234 in area was taken as text")
