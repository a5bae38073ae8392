from pathlib import Path

import nbformat
import pytest

from lssvm_core.checks import RECORD_KEY
from tools.ledger import table
from tools.mutants import read_mutants
from tools.proof_graph import proof_graph
from tools.records import read_claims, read_records

BOOK = Path(__file__).parent.parent / "book"


def record(claim, kind, **changes):
    fields = {"method": "numerical", "statement": "a < b", "measured": "1", "promised": "≤ 2"}
    place = {"page": "book/page", "anchor": f"{kind}-{claim}", "cases": 1, "main": False}
    return {"claim": claim, "kind": kind, **fields, **place, **changes}


COMPLETE = [record(claim, kind) for claim in "ab" for kind in ("check", "control")]


@pytest.fixture
def listed(tmp_path):
    path = tmp_path / "claims.yml"
    path.write_text(
        "a: {title: A, statement: $x < y$, place: [0, 0]}\n"
        "b: {title: B, statement: b, place: [0, 1], rests_on: [a]}"
    )
    return path


@pytest.mark.parametrize(
    ("records", "fault"),
    [
        (COMPLETE[1:], "a has no check"),
        (COMPLETE[:3], "b has no control"),
        ([*COMPLETE, record("c", "check")], "unknown claim 'c'"),
        ([*COMPLETE, COMPLETE[0]], "repeats the statement"),
    ],
)
def test_an_incomplete_ledger_stops_the_build(listed, records, fault):
    with pytest.raises(ValueError, match=fault):
        read_claims(listed, records)


def test_the_main_check_leads_its_row_and_marks_its_box(listed):
    main = record("a", "check", anchor="chief", method="certified", main=True)
    claims = read_claims(listed, [*COMPLETE, main])
    html = table(claims)
    assert html.index("page.html#chief") < html.index("page.html#check-a")
    assert "a &lt; b" in html and r"\(x &lt; y\)" in html
    assert ">certified<" in proof_graph(claims) and proof_graph(claims).count("marker-end") == 1


def test_records_are_read_from_cell_outputs(tmp_path):
    output = nbformat.v4.new_output("display_data", metadata={RECORD_KEY: {"claim": "a"}})
    cells = [nbformat.v4.new_markdown_cell(), nbformat.v4.new_code_cell(outputs=[output])]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "page.ipynb")
    assert read_records(tmp_path / "page.ipynb", "page") == [{"claim": "a", "page": "page"}]


@pytest.mark.parametrize("path", sorted(BOOK.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_say_how_to_run_them_and_hold_no_outputs(path):
    cells = nbformat.read(path, as_version=4).cells
    assert "lssvm-core[book]" in cells[0].source
    assert not any(cell.get("outputs") for cell in cells)


@pytest.mark.parametrize("mutant", read_mutants(), ids=lambda mutant: mutant.fault)
def test_every_mutant_still_applies(mutant):
    compile(mutant.source(), mutant.file, "exec")
    assert (BOOK / f"{mutant.notebook}.ipynb").exists()
