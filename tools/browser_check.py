"""Open every page at desktop and phone width, and list what is broken."""

from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit

from playwright.sync_api import Browser, Page, Route, expect

from .site import SITE, load, open_site, pages

WIDTHS = {"desktop": 1400, "phone": 375}
PAGE_FAULTS = (Path(__file__).parent / "page_faults.js").read_text(encoding="utf-8")


def watched_page(browser: Browser, base: str, width: int, faults: list[str]) -> Page:
    """Return a tab that reports errors, and refuses every request off the machine."""
    page = browser.new_page(viewport={"width": width, "height": 900})

    def refuse(route: Route) -> None:
        faults.append(f"{page.url}: asks for {route.request.url}")
        route.abort()

    page.route(lambda address: not address.startswith(base), refuse)
    page.on("pageerror", lambda error: faults.append(f"{page.url}: script error {error}"))
    page.on("response", lambda r: None if r.status < 400 else faults.append(f"missing: {r.url}"))
    return page


def broken_links(links: set[str], anchors: dict[str, set[str]], base: str) -> list[str]:
    """Return the links within the site that lead to no file, or to no place in a page."""
    broken = []
    for link in sorted(link for link in links if link.startswith(base)):
        address, anchor = urldefrag(link)
        exists = (SITE / unquote(urlsplit(address).path[1:])).is_file()
        if not exists or (anchor and unquote(anchor) not in anchors.get(address, ())):
            broken.append(f"broken link: {link}")
    return broken


def use_menu_and_search(page: Page, base: str, phone: bool) -> None:
    load(page, base + pages()[0])
    entry = page.locator(".bd-sidebar-primary a[href$='ledger.html']")
    if phone:
        expect(entry).not_to_be_in_viewport()
        page.locator(".primary-toggle:visible").first.click()
    entry.click()
    expect(page.locator("table.ledger")).to_be_visible()

    page.wait_for_load_state()
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill("Assouad")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results a[href*='minimax.html']").first).to_be_visible()


def main() -> None:
    faults: list[str] = []
    links: set[str] = set()
    anchors: dict[str, set[str]] = {}
    with open_site() as (browser, base):
        for device, width in WIDTHS.items():
            page, sliders = watched_page(browser, base, width, faults), 0
            for name in pages():
                load(page, base + name)
                faults += [f"{name} ({device}): {fault}" for fault in page.evaluate(PAGE_FAULTS)]
                links.update(
                    page.eval_on_selector_all(
                        "a[href]",
                        "all => all.map(a => new URL(a.getAttribute('href'), location).href)",
                    )
                )
                ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
                anchors[base + name] = set(ids)
                sliders += page.locator(".lssvm-slider").count()
            if not sliders:
                faults.append(f"no slider was found ({device})")
            use_menu_and_search(page, base, device == "phone")
        faults += broken_links(links, anchors, base)
    print(*faults, f"{len(pages())} pages at {len(WIDTHS)} widths: {len(faults)} faults", sep="\n")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
