// Show the frame for the sliders' positions. The old one stays until the new picture is ready.
document.addEventListener("input", async ({ target }) => {
  const form = target.closest("form.sliders");
  if (!form) return;
  const label = JSON.parse(target.dataset.labels)[target.value];
  target.setAttribute("aria-valuetext", label);
  target.nextElementSibling.value = label;

  const sliders = [...form.querySelectorAll("input")];
  const position = () => sliders.map((slider) => slider.value).join("-");
  const key = position();
  const template = form.querySelector(`template[data-key="${key}"]`);
  const frame = document.importNode(template.content, true);
  const pictures = [...frame.querySelectorAll("img")];
  await Promise.allSettled(pictures.map((picture) => picture.decode()));
  const hasMovedOn = key !== position();
  if (!hasMovedOn) form.querySelector(".frame").replaceChildren(frame);
});

// A phone hides scroll bars, so book.css puts a sign on each box that is too wide.
document.addEventListener("DOMContentLoaded", () => {
  const article = document.querySelector("article");
  const boxes = "div.math, dt.sig, pre, .text_html, .pst-scrollable-table-container";
  const mark = () => {
    for (const box of article.querySelectorAll(".text_html"))
      if (box.scrollWidth > box.clientWidth + 1) box.classList.add("crowded");
    // The sign changes a box's measured width, so measure without it, or it would come and go.
    for (const box of article.querySelectorAll(".scrolls")) box.classList.remove("scrolls");
    const tooWide = [...article.querySelectorAll(boxes)].filter((box) => box.scrollWidth > box.clientWidth + 1);
    for (const box of tooWide) box.classList.add("scrolls");
  };
  new ResizeObserver(() => requestAnimationFrame(mark)).observe(article);
  document.fonts.addEventListener("loadingdone", mark);
});

// Scroll the list of pages to the one that is open, if that is out of sight.
function showCurrentPage() {
  const link = document.querySelector(".bd-sidebar-primary a.current");
  if (!link) return;
  const sidebar = link.closest(".bd-sidebar-primary");
  const { top, bottom } = link.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) sidebar.scrollTop += top - innerHeight / 2;
}
window.addEventListener("load", showCurrentPage);

// On a phone, the list of pages and the page's contents are panels over the text.
document.addEventListener(
  "click",
  ({ target }) => {
    if (target.closest(".primary-toggle")) requestAnimationFrame(showCurrentPage);
    // A link to a heading loads no new page, so nothing else would close its panel.
    target.closest("dialog a[href^='#']")?.closest("dialog").close();
  },
  { capture: true }, // the theme keeps a click on its buttons from going further
);
