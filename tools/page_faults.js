// Run inside a page of the site: returns a line for everything that a reader would see broken.
() => {
  const article = document.querySelector("article.bd-article");
  const all = (selector) => [...article.querySelectorAll(selector)];
  const faults = [];
  all("details").forEach((folded) => (folded.open = true));

  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    const verbatim = parentElement.closest("pre, code, script, style, mjx-container");
    if (!verbatim && /\\[a-zA-Z(\[]|\$/.test(data)) faults.push(`raw TeX: ${data.slice(0, 80)}`);
  }
  // MathJax shows an unknown command in red, and does not call it an error.
  for (const bad of all('mjx-merror, mjx-container [mathcolor="red"]'))
    faults.push(`bad TeX: ${bad.textContent || bad.dataset.mjxError}`);

  for (const image of all("img")) {
    const name = image.src.slice(0, 80);
    if (!image.naturalWidth) faults.push(`broken image: ${name}`);
    if (!image.alt.includes(" ")) faults.push(`no alt text: ${name}`);
    if (!image.closest("figure:has(figcaption), .lssvm-slider")) faults.push(`no caption: ${name}`);
  }
  for (const slider of all(".lssvm-slider"))
    for (const input of slider.querySelectorAll("input")) {
      const shown = () => [...slider.querySelectorAll("img")].findIndex((i) => i.offsetHeight);
      const before = shown();
      input.value = 0;
      input.dispatchEvent(new Event("input", { bubbles: true }));
      if (shown() === before) faults.push("a slider does not change its picture");
    }
  if (document.documentElement.scrollWidth > window.innerWidth + 1)
    faults.push("the page is wider than the window");
  return faults;
};
