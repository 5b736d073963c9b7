"use strict";
// Users' text reaches the page through textContent alone. Only one page of the matrix is in the DOM.
const CELLS_PER_PAGE = 4000;
const STATES = {
  passed: { mark: "✓", style: "quiet", label: "passes good" },
  killed: { mark: "●", style: "kill", label: "kills" },
  survived: { mark: "·", style: "quiet", label: "passes bad, not a target" },
  missed: { mark: "○", style: "miss", label: "misses its target", problem: true },
  elsewhere: { mark: "≠", style: "miss", label: "fails for the wrong reason", problem: true },
  failed: { mark: "✗", style: "fault", label: "fails good", problem: true },
  error: { mark: "!", style: "fault", label: "error", problem: true },
  unstable: { mark: "~", style: "fault", label: "passes differ", problem: true },
  disputed: { mark: "?", style: "fault", label: "judges disagree", problem: true },
  unasked: { mark: "–", style: "quiet", label: "not asked" },
};
const BY_CELL = { e: "error", w: "elsewhere", u: "unstable", d: "disputed", "-": "unasked" };
const KINDS = { good: "known-good", bad: "known-bad", mutant: "mutant" };
const dialog = document.querySelector("dialog");

function element(tag, text = "", className = "") {
  const node = document.createElement(tag);
  node.textContent = text;
  if (className) node.className = className;
  return node;
}

function stateOf(data, check, index) {
  const cell = check.cells[index];
  if (cell in BY_CELL) return STATES[BY_CELL[cell]];
  if (data.cases[index].kind === "good") return cell === "p" ? STATES.passed : STATES.failed;
  if (cell === "f") return STATES.killed;
  return check.targets.has(index) ? STATES.missed : STATES.survived;
}

function documentNodes(data, item) {
  const text = (lines, sign) => lines.map((line) => `${sign}${line}\n`).join("");
  if (item.lines) return [text(item.lines, "")];
  const lines = data.cases[item.base].lines;
  if (!item.splice) return ["(Too large to compare. This is the example before the change.)\n", text(lines, "")];
  const [start, removed, added] = item.splice;
  return [
    text(lines.slice(0, start), "  "),
    element("del", text(lines.slice(start, start + removed), "- ")),
    element("ins", text(added, "+ ")),
    text(lines.slice(start + removed), "  "),
  ];
}

function openCell(data, check, index) {
  const item = data.cases[index];
  const state = stateOf(data, check, index);
  const facts = {
    Result: `${state.mark} ${state.label}`,
    Check: `${check.id} (${check.verdict}): ${check.why}`,
    Case: `${KINDS[item.kind]}, ${item.place}`,
    About: item.why,
    Change: item.change,
    [state === STATES.error ? "Error" : "Violation"]: check.texts[check.said[index]],
  };
  dialog.querySelector("h2").textContent = `${check.id} on ${item.id}`;
  const known = Object.entries(facts).filter(([, value]) => value);
  dialog.querySelector("dl").replaceChildren(...known.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
  const shown = dialog.querySelector("pre");
  shown.replaceChildren(...documentNodes(data, item));
  dialog.showModal();
  shown.scrollTop = Math.max(0, (shown.querySelector("del")?.offsetTop ?? 0) - shown.offsetTop - 80);
}

function setUpMatrix(root) {
  const data = JSON.parse(root.querySelector("script").textContent);
  const table = root.querySelector("table");
  const control = (name) => root.querySelector(`[name="${name}"]`);
  const uncaught = new Set(data.uncaught);
  for (const check of data.checks) check.targets = new Set(check.targets);
  let checks, rows, first, pageSize;

  function filter() {
    const holds = (id, name) => id.toLowerCase().includes(control(name).value.trim().toLowerCase());
    const show = control("show").value;
    checks = data.checks.filter((check) => holds(check.id, "check") && ["", check.verdict].includes(control("verdict").value));
    const wanted = (index) => {
      if (show === "uncaught") return uncaught.has(index);
      if (show === "problems") return uncaught.has(index) || checks.some((check) => stateOf(data, check, index).problem);
      return !show || data.cases[index].kind === show;
    };
    rows = [...data.cases.keys()].filter((index) => holds(data.cases[index].id, "case") && wanted(index));
    pageSize = Math.max(10, Math.min(100, Math.floor(CELLS_PER_PAGE / Math.max(checks.length, 1))));
    draw(0);
  }

  function drawRow(body, index) {
    const item = data.cases[index];
    const row = body.insertRow();
    const title = element("th", item.id);
    title.scope = "row";
    title.title = item.id;
    title.append(element("small", KINDS[item.kind] + (uncaught.has(index) ? ", uncaught" : "")));
    row.append(title);
    for (const check of checks) {
      const state = stateOf(data, check, index);
      const button = element("button", state.mark, state.style);
      button.tabIndex = -1;
      button.title = `${check.id} on ${item.id}: ${state.label}`;
      button.setAttribute("aria-label", button.title);
      row.insertCell().append(button);
    }
  }

  function draw(start) {
    first = start;
    table.replaceChildren();
    const head = table.createTHead().insertRow();
    head.append(element("th", "Case"));
    for (const check of checks) {
      const title = head.appendChild(element("th"));
      title.scope = "col";
      title.title = `${check.id}: ${check.verdict}`;
      title.append(element("span", check.id));
    }
    const body = table.createTBody();
    const last = Math.min(first + pageSize, rows.length);
    for (const index of rows.slice(first, last)) drawRow(body, index);
    table.querySelector("button")?.setAttribute("tabindex", "0");
    root.querySelector("output").textContent = rows.length ? `${first + 1} to ${last} of ${rows.length} cases` : "no case matches";
    control("previous").disabled = first === 0;
    control("next").disabled = last >= rows.length;
  }

  const positionOf = (button) => [first + button.closest("tr").sectionRowIndex, button.parentNode.cellIndex - 1];

  function moveTo(row, column) {
    row = Math.max(0, Math.min(row, rows.length - 1));
    if (row < first || row >= first + pageSize) draw(row - (row % pageSize));
    const button = table.tBodies[0].rows[row - first].cells[Math.max(0, Math.min(column, checks.length - 1)) + 1].firstChild;
    table.querySelector('[tabindex="0"]').tabIndex = -1;
    button.tabIndex = 0;
    button.focus();
  }

  table.addEventListener("click", ({ target }) => {
    if (target.tagName !== "BUTTON") return;
    const [row, column] = positionOf(target);
    moveTo(row, column);
    openCell(data, checks[column], rows[row]);
  });
  table.addEventListener("keydown", (event) => {
    const step = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
      PageUp: [-pageSize, 0], PageDown: [pageSize, 0], Home: [0, -Infinity], End: [0, Infinity],
    }[event.key];
    if (!step || event.altKey || event.target.tagName !== "BUTTON") return;
    event.preventDefault();
    const [row, column] = positionOf(event.target);
    moveTo(row + step[0], column + step[1]);
  });
  root.querySelector(".controls").addEventListener("input", filter);
  control("previous").addEventListener("click", () => draw(first - pageSize));
  control("next").addEventListener("click", () => draw(first + pageSize));
  for (const state of Object.values(STATES)) {
    const entry = element("span", ` ${state.label}`);
    entry.prepend(element("b", state.mark, state.style));
    root.querySelector(".legend").append(entry, " ");
  }
  root.querySelector(".legend").append(element("span", "Arrow keys move, and Enter opens a cell."));
  filter();
}

document.querySelectorAll(".matrix").forEach(setUpMatrix);
document.getElementById("theme").addEventListener("input", ({ target }) => {
  document.documentElement.style.colorScheme = target.value;
});
