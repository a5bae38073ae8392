"""Print the built site as one PDF."""

from pathlib import Path

from .site import SITE, load, open_site, pages

FOOTER = '<div style="font-size:9px;width:100%;text-align:center" class="pageNumber"></div>'


def main() -> None:
    target = SITE.parent / "book.pdf"
    with open_site() as (browser, base):
        page = browser.new_page(color_scheme="light")
        load(page, base + pages()[0])
        script = (Path(__file__).parent / "join_pages.js").read_text(encoding="utf-8")
        page.evaluate(script, [base + name for name in pages()])
        page.pdf(
            path=target,
            format="A4",
            scale=0.85,
            margin={"top": "18mm", "bottom": "18mm", "left": "20mm", "right": "20mm"},
            print_background=True,
            outline=True,
            tagged=True,
            display_header_footer=True,
            header_template="<span></span>",
            footer_template=FOOTER,
        )
    print(f"Wrote {target}")


if __name__ == "__main__":
    main()
