{
  const box = document.getElementById("search"), tally = document.getElementById("found");
  box.parentElement.hidden = false;
  box.addEventListener("input", () => {
    const words = box.value.toLowerCase().split(" ").filter(Boolean);
    let total = 0;
    for (const fold of document.querySelectorAll("details.theme")) {
      let shown = 0;
      for (const quote of fold.querySelectorAll("blockquote")) {
        const text = quote.firstChild.textContent.toLowerCase();
        quote.hidden = !words.every(word => text.includes(word));
        shown += !quote.hidden;
      }
      fold.querySelector(".shown").textContent = shown;
      fold.open = words.length > 0 && shown > 0;
      total += shown;
    }
    tally.textContent = words.length ? `Passages on this page that match: ${total}` : "";
  });
}
