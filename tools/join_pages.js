// Run inside the front page: replaces it by the whole book, with links that stay in the document.
async (addresses) => {
  const book = document.createElement("main");
  const contents = document.createElement("ol");
  const label = (address) => address.split("/").pop().replace(".html", "");
  for (const address of addresses) {
    const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
    const article = page.querySelector("article.bd-article");
    const all = (selector) => article.querySelectorAll(selector);
    // Folded code draws figures and stays out. Folded solutions are printed.
    all("details.hide, .headerlink, .toctree-wrapper, input, .ledger details").forEach((e) =>
      e.remove(),
    );
    all(".dropdown, .toggle").forEach((e) => e.classList.remove("dropdown", "toggle"));
    all("[id]:not(marker)").forEach((e) => (e.id = `${label(address)}-${e.id}`));
    all("img").forEach((e) => (e.src = new URL(e.getAttribute("src"), address)));
    all("a[href]").forEach((link) => {
      const { origin, pathname, hash } = new URL(link.getAttribute("href"), address);
      if (addresses.includes(origin + pathname))
        link.setAttribute("href", `#${label(pathname)}${hash.replace("#", "-")}`);
      else if (origin === location.origin) link.removeAttribute("href");
    });
    article.id = label(address);
    book.append(article);

    const entry = Object.assign(document.createElement("a"), { href: `#${article.id}` });
    entry.textContent = article.querySelector("h1").textContent;
    if (address !== addresses[0]) contents.appendChild(document.createElement("li")).append(entry);
  }
  const heading = Object.assign(document.createElement("h2"), { textContent: "Contents" });
  book.firstChild.append(heading, contents);
  book.className = "whole-book bd-content";
  document.body.replaceChildren(book);
  await MathJax.typesetPromise();
  await Promise.all([...document.images].map((image) => image.decode()));
  await document.fonts.ready;
};
