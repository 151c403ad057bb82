// Show the frame for the sliders' positions. The old one stays until the new picture is ready.
document.addEventListener("input", async ({ target }) => {
  const form = target.closest("form.sliders");
  if (!form) return;
  const label = JSON.parse(target.dataset.labels)[target.value];
  target.setAttribute("aria-valuetext", label);
  target.nextElementSibling.value = label;
  const position = () => [...form.querySelectorAll("input")].map((slider) => slider.value).join("-");
  const key = position();
  const frame = document.importNode(form.querySelector(`template[data-key="${key}"]`).content, true);
  await Promise.allSettled([...frame.querySelectorAll("img")].map((image) => image.decode()));
  if (key === position()) form.querySelector(".frame").replaceChildren(frame);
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
