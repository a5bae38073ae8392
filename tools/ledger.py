"""A Sphinx extension that fills the ledger and the front page from the executed notebooks.

A line such as ``<!-- ledger: table -->`` in one of those pages is replaced as the page is read.
"""

import json
import os
import platform
import re
from base64 import b64decode
from collections import Counter
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lssvm_core import settings

from .proof_graph import proof_graph
from .records import Claim, Record, read_claims, read_records

GATHERING_PAGES = ["book/index", "book/ledger"]
LIBRARIES = [
    "lssvm-core",
    "numpy",
    "scipy",
    "scikit-learn",
    "finufft",
    "sympy",
    "python-flint",
    "matplotlib",
]


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ["TQDM_DISABLE"] = "1"  # the kernels inherit it; progress bars are not results
    app.connect("env-before-read-docs", _read_gathering_pages_last)
    app.connect("source-read", _fill_page)
    app.connect("build-finished", _write_claims)
    return {"parallel_read_safe": False}


def table(claims: dict[str, Claim]) -> str:
    """Return a row for each claim, with its main check and control, and the others folded."""
    rows = []
    for name, claim in claims.items():
        # Splitting at $ leaves the mathematics at the odd places.
        pieces = enumerate(escape(claim.statement).split("$"))
        text = "".join(f'<span class="math">\\({p}\\)</span>' if i % 2 else p for i, p in pieces)
        rows.append(
            f'<tr id="claim-{escape(name)}"><th scope="row"><b>{escape(claim.title)}</b> '
            f"<code>{escape(name)}</code><p>{text}</p></th>"
            f"{_cell(claim, 'check')}{_cell(claim, 'control')}</tr>"
        )
    head = "<thead><tr><th>Claim</th><th>Check, passed</th><th>Control, rejected</th></tr></thead>"
    return f'<table class="ledger">{head}<tbody>{"".join(rows)}</tbody></table>'


def _cell(claim: Claim, kind: str) -> str:
    first, *others = map(_entry, claim.of_kind(kind))
    more = f"<details><summary>{len(others)} more</summary>{''.join(others)}</details>"
    return f'<td data-kind="{kind}">{first}{more if others else ""}</td>'


def _entry(record: Record) -> str:
    link = f"../{record['page']}.html#{record['anchor']}"
    cases = f"; worst of {record['cases']} cases" if record["cases"] > 1 else ""
    figures = f"measured {record['measured']}, promised {record['promised']}{cases}"
    return (
        f'<p><a href="{escape(link)}">{escape(record["statement"])}</a><br>'
        f"<small><b>{record['method']}</b>: {escape(figures)}</small></p>"
    )


def _totals(claims: dict[str, Claim]) -> str:
    checks = [record for claim in claims.values() for record in claim.of_kind("check")]
    controls = sum(len(claim.of_kind("control")) for claim in claims.values())
    methods = Counter(record["method"] for record in checks).most_common()
    return (
        f"In this build, {len(checks)} checks of {len(claims)} claims passed "
        f"({', '.join(f'{count} {method}' for method, count in methods)}), "
        f"and {controls} controls were rejected."
    )


def _build_settings() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"The notebooks ran with `LSSVM_SEED={settings.seed()}` and "
        f"`LSSVM_PROFILE={settings.profile()}`, on Python {platform.python_version()} with "
        f"{libraries}."
    )


def _executed(app: Sphinx, page: str) -> Path:
    return Path(app.outdir).parent / "jupyter_execute" / f"{page}.ipynb"


def _headline(app: Sphinx) -> str:
    cells = nbformat.read(_executed(app, "book/rates"), as_version=4).cells
    (cell,) = (cell for cell in cells if "headline" in cell.metadata.get("tags", []))
    image = Path(app.outdir).parent / "headline.png"
    image.write_bytes(b64decode(cell.outputs[0].data["image/png"]))
    labels = cell.metadata.mystnb
    path = Path(os.path.relpath(image, app.srcdir)).as_posix()
    return f"```{{figure}} /{path}\n:alt: {labels.image.alt}\n\n{labels.figure.caption}\n```"


def _records(app: Sphinx) -> list[Record]:
    site_map = app.env.external_site_map  # type: ignore[attr-defined]
    pages = site_map[site_map.root.docname].child_files()
    notebooks = [page for page in pages if str(app.env.doc2path(page)).endswith(".ipynb")]
    return [record for page in notebooks for record in read_records(_executed(app, page), page)]


def _read_gathering_pages_last(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    pages[:] = [page for page in pages if page not in GATHERING_PAGES] + GATHERING_PAGES


def _fill_page(app: Sphinx, page: str, source: list[str]) -> None:
    if page not in GATHERING_PAGES:
        return
    claims = read_claims(Path(app.srcdir) / "book/claims.yml", _records(app))
    parts = {
        "table": f"```{{raw}} html\n{table(claims)}\n```",
        "graph": f"```{{raw}} html\n{proof_graph(claims)}\n```",
        "totals": _totals(claims),
        "settings": _build_settings(),
        "headline": _headline(app),
    }
    source[0] = re.sub(r"<!-- ledger: (\w+) -->", lambda match: parts[match[1]], source[0])


def _write_claims(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        text = json.dumps(_records(app), indent=1, ensure_ascii=False)
        (Path(app.outdir) / "claims.json").write_text(text, encoding="utf-8")
