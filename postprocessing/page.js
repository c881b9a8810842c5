// The controls of a report. The pages are whole without them.
"use strict";

const bar = document.querySelector(".solvers");
const chips = new Map([...bar.children].map((chip) => [chip.dataset.solver, chip]));
const label = (solver) => chips.get(solver).textContent;
const isShown = (solver) => chips.get(solver).firstChild.checked;

// Hiding and highlighting: one style sheet for every figure, kept from page to page.
const sheet = document.head.appendChild(document.createElement("style"));
const memory = [...chips.keys()].map(label).join("\n");
let pinned = new Set();

function restyle(pointedAt) {
  const lit = (pointedAt ? [pointedAt] : [...pinned]).filter(isShown);
  const hidden = [...chips.keys()].filter((solver) => !isShown(solver));
  const any = (solvers, mark = "solver") => `:is(${solvers.map((s) => `[data-${mark}="${s}"]`)})`;
  sheet.textContent = `svg ${any(hidden)} { visibility: hidden; }
    tr${any(hidden)}, ${any(hidden, "column")} { display: none; }
    tr${any(lit)} .text { background: var(--lit) !important; }`;
  if (lit.length) sheet.textContent += `svg [data-solver]:not(${any(lit)}) { opacity: 0.12; }`;
  for (const [solver, chip] of chips) chip.lastChild.ariaPressed = pinned.has(solver);
  try {
    sessionStorage.setItem(memory, JSON.stringify({ hidden, pinned: [...pinned] }));
  } catch {} // a browser may refuse storage to a file
}

try {
  const before = JSON.parse(sessionStorage.getItem(memory));
  for (const solver of before.hidden) chips.get(solver).firstChild.checked = false;
  pinned = new Set(before.pinned);
} catch {}

for (const [solver, chip] of chips) {
  const [box, button] = chip.children;
  box.onchange = () => {
    if (!box.checked) pinned.delete(solver);
    restyle();
  };
  button.onpointerleave = () => restyle();
  button.onpointerenter = (event) => event.pointerType === "mouse" && restyle(solver);
  button.onclick = () => {
    if (!pinned.delete(solver)) pinned.add(solver);
    restyle();
  };
}
bar.hidden = document.querySelector(".hint").hidden = false;
// The style sheet needs the height of the bar, however many lines that has.
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--bar", `${bar.offsetHeight}px`);
}).observe(bar);
// A table that is wider than the page scrolls inside its box, and says so while columns are hidden.
for (const box of document.querySelectorAll(".table")) {
  const table = box.querySelector("table");
  const more = Object.assign(document.createElement("p"), { className: "more", textContent: "More columns →" });
  box.before(more);
  for (const row of table.tBodies[0].rows) {
    const staying = [...row.cells].slice(0, 2).filter((cell) => getComputedStyle(cell).position === "sticky");
    staying.at(-1)?.classList.add("edge");
  }
  function mark() {
    const fits = table.offsetWidth <= box.clientWidth;
    const isCut = !fits && box.scrollLeft + box.clientWidth < table.offsetWidth - 1;
    box.classList.toggle("fits", fits);
    box.classList.toggle("cut", isCut);
    box.classList.toggle("scrolled", box.scrollLeft > 0);
    more.hidden = fits;
    more.textContent = `${box.scrollLeft > 0 ? "← " : ""}More columns${isCut ? " →" : ""}`;
  }
  const watch = new ResizeObserver(mark);
  watch.observe(box);
  watch.observe(table);
  box.onscroll = mark;
}
restyle();

// Reading a figure's curves, by pointer or by the arrow keys.
for (const plot of document.querySelectorAll("[data-readout]")) {
  let data, at = -1, isByTouch = false;
  const rule = plot.appendChild(Object.assign(document.createElement("div"), { className: "rule" }));
  const reading = Object.assign(document.createElement("output"), { className: "reading" });
  plot.after(reading);
  const parsed = () => (data ??= JSON.parse(plot.dataset.readout));

  function show(index) {
    const { x, span, names, what, values } = parsed();
    at = Math.max(0, Math.min(x.length - 1, index));
    rule.style.cssText = `left: ${x[at] * 100}%; top: ${span[0] * 100}%; height: ${span[1] * 100}%`;
    const lines = [...chips.keys()].filter((solver) => solver in values && isShown(solver)).map((solver) => {
      const line = document.createElement("span");
      line.append(chips.get(solver).querySelector(".swatch").cloneNode(true), label(solver));
      line.appendChild(document.createElement("b")).textContent = values[solver][at];
      return line;
    });
    reading.replaceChildren(`${names[at]}: ${what}`, ...lines);
    // Under the axes if the window has room there, and else as low as it can go.
    const box = plot.getBoundingClientRect();
    const underAxes = box.top + box.height * (span[0] + span[1]) + 18;
    reading.style.left = `${box.left + 0.04 * box.width}px`;
    reading.style.width = `${0.95 * box.width}px`;
    reading.style.top = `${Math.max(0, Math.min(underAxes, innerHeight - reading.offsetHeight - 4))}px`;
  }

  plot.tabIndex = 0;
  plot.ariaKeyShortcuts = "ArrowLeft ArrowRight";
  plot.onpointermove = plot.onpointerdown = (event) => {
    isByTouch = event.pointerType === "touch";
    const box = plot.getBoundingClientRect(), share = (event.clientX - box.left) / box.width;
    const distances = parsed().x.map((x) => Math.abs(x - share));
    show(distances.indexOf(Math.min(...distances)));
  };
  plot.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (step) {
      event.preventDefault();
      show(at + step);
    }
  };
  function hide() {
    reading.replaceChildren();
    rule.style.cssText = "";
  }
  // A finger leaves as soon as it is lifted. So its reading stays until the next touch or scroll.
  plot.onblur = hide;
  plot.onpointerleave = (event) => event.pointerType === "touch" || hide();
  addEventListener("pointerdown", (event) => plot.contains(event.target) || hide());
  addEventListener("scroll", () => {
    if (!reading.hasChildNodes()) return;
    const box = plot.getBoundingClientRect();
    if (!isByTouch && box.bottom > 0 && box.top < innerHeight) show(at);
    else hide();
  });
}

// Sorting a table by a column: by the values that its cells carry, or else by their text.
// A cell without a value comes last, whichever way the column is sorted.
const collator = new Intl.Collator("en", { numeric: true });
const value = (cell) => Number(cell.dataset.value);

for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const rows = [...table.tBodies[0].rows];
      const hasValues = rows.some((row) => "value" in row.cells[column].dataset);
      rows.sort((one, other) => {
        const [a, b] = [one.cells[column], other.cells[column]];
        if (!hasValues) return sign * collator.compare(a.textContent, b.textContent);
        return isNaN(value(a)) - isNaN(value(b)) || sign * (value(a) - value(b)) || 0;
      });
      table.tBodies[0].append(...rows);
    };
  });
}
