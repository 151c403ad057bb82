// The excerpt under each search result. Sphinx's own is cut from all the text of a page,
// which includes its menus, its code and the TeX of its formulas. Ours is one paragraph of prose.

const EXCERPT_LENGTH = 260;
const SIGNS = { alpha: "α", lambda: "λ", mu: "μ", pi: "π", rho: "ρ", times: "×", cdot: "·", mid: "|", Pr: "Pr" };

// The text of a paragraph. A formula stays only if it reads as plain text, as "c = 0.2" does.
function readableText(paragraph) {
  for (const formula of paragraph.querySelectorAll(".math")) {
    const tex = formula.textContent.slice(2, -2); // without the brackets around it
    const plain = tex.replace(/\\(\w+)/g, (command, name) => SIGNS[name] ?? command);
    formula.replaceWith(/[\\^_{}]/.test(plain) ? "…" : plain);
  }
  return paragraph.textContent.replace(/\s+/g, " ").trim();
}

// How well a paragraph would serve: it should hold the whole phrase, or at least its words.
function merit(text, phrase, words) {
  const lower = text.toLowerCase();
  const wordsFound = words.filter((word) => lower.includes(word)).length;
  const hasPhrase = lower.includes(phrase);
  const isWhole = text.length > 60 && !text.includes("…");
  return 4 * hasPhrase + 2 * wordsFound + isWhole;
}

// Shortens a long text to whole words around the place `at`.
function shorten(text, at) {
  if (text.length <= EXCERPT_LENGTH) return text;
  const start = at < EXCERPT_LENGTH / 2 ? 0 : text.indexOf(" ", at - EXCERPT_LENGTH / 3) + 1;
  const end = text.indexOf(" ", start + EXCERPT_LENGTH);
  const opening = start > 0 ? "… " : "";
  return opening + (end < 0 ? text.slice(start) : text.slice(start, end) + " …");
}

// Takes the place of Search.makeSearchSummary. `stems` are the words of the query, without their endings.
function makeExcerpt(html, stems, anchor) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const section = page.getElementById(anchor.slice(1)) ?? page.querySelector("article");
  const texts = [...section.querySelectorAll("p:not(.cell_output p)")].map(readableText);
  const phrase = new URLSearchParams(location.search).get("q").toLowerCase().trim();
  const words = [...stems];

  const merits = texts.map((text) => merit(text, phrase, words));
  const best = texts[merits.indexOf(Math.max(...merits))] ?? "";
  const places = [phrase, ...words].map((word) => best.toLowerCase().indexOf(word));

  const excerpt = document.createElement("p");
  excerpt.className = "context";
  excerpt.textContent = shorten(best, places.find((place) => place >= 0) ?? 0);
  return excerpt;
}

document.addEventListener("DOMContentLoaded", () => {
  const isSearchPage = document.getElementById("search-results") && typeof Search !== "undefined";
  if (isSearchPage) Search.makeSearchSummary = makeExcerpt;
});
