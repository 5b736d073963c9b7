// One cell, opened: what happened, why it matters, where the check is, and what to do.
const dialog = document.querySelector("dialog");
const UNCAUGHT_STEP = "Add or tighten a check so that it fails this case, or give the case `xfail: REASON`.";
const UNCOUNTED_STEP = "Mend this check so that it passes the good cases. Until then, its kills don't count.";

function documentNodes(suite, item) {
  if (item.lines) {
    const notice = item.leftOut && `The last ${counted(item.leftOut, "character")} are not shown. ${item.place} has them.`;
    const lines = listing(item.lines.length, (at) => at < 200, (at) => lineNode("div", "", item.lines[at]));
    return [element("h3", "", item.isSeveral ? "Its documents, as a list" : "The document"), notice && element("p", "muted text", notice), lines];
  }
  const example = suite.cases[item.base];
  const heading = element("h3", "text", `How it differs from ${example.id}`);
  if (item.part) {
    const notice = element("p", "muted", "Only the part that changed is shown.");
    return [heading, notice, diffListing(...item.part, !example.isText)];
  }
  const [start, removed, added] = item.splice;
  const changed = [...example.lines.slice(0, start), ...added, ...example.lines.slice(start + removed)];
  return [heading, diffListing(example.lines, changed, !example.isText)];
}

function cellFacts(suite, check, index) {
  const item = suite.cases[index];
  const state = stateOf(suite, check, index);
  const trouble = troubleOf(check, index);
  const excuse = trouble ? trouble.excuse : item.uncaught && item.gap;
  const nextStep = trouble?.next ?? (item.uncaught && (state === STATES.uncounted ? UNCOUNTED_STEP : UNCAUGHT_STEP));
  const said = check.texts[check.said[index]];
  const score = check.scores?.byCase[index];
  const saidLabel = state === STATES.error ? "Error" : "The check said";
  return {
    Result: [element("span", `badge ${state.style}`, `${state.mark} ${state.label}`), item.uncaught && " No check catches this case."],
    Excused: excuse && prose(excuse),
    "What changed": item.change && element("code", "", item.change),
    "About the case": item.why,
    "Must fail at": item.at && element("code", "", item.at),
    "Must fail with": item.because && ["a message that matches ", element("code", "", item.because)],
    Score: score && `${score} (it passes ${check.scores.passing})`,
    [check.isJudged ? "The judges said" : saidLabel]: said && element("div", "said", said),
    "Why it matters": check.why,
    "What to do": nextStep && element(excuse ? "span" : "b", "", prose(nextStep)),
    Check: [verdictBadge(check), " ", link({ suite: suite.name, source: check.id }, "place", check.place)],
    [check.isJudged ? "Rubric item" : "Rule"]: check.isJudged ? check.rule : element("code", "", check.rule),
    Case: [`${kindOf(item)}, `, element("span", "place", item.place)],
  };
}

function showCell(suite, { on, of }) {
  const index = on && suite?.checks.length ? suite.cases.findIndex((item) => item.id === on) : -1;
  if (index < 0) return dialog.close();
  const check = suite.checks.find((each) => each.id === of) ?? mostTelling(suite, suite.checks, index);
  const known = Object.entries(cellFacts(suite, check, index)).filter(([, value]) => value);
  const facts = element("dl", "", known.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]));
  dialog.querySelector("h2").textContent = `${check.id} on ${on}`;
  dialog.querySelector(".content").replaceChildren(facts, element("div", "", documentNodes(suite, suite.cases[index])));
  isolated(dialog);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

// Opening a cell was a step in the history, unless the page was loaded with it.
function closeCell() {
  dialog.close();
  if (history.state?.isOurs) goBack();
  else amend({ on: "", of: "" });
}

dialog.querySelector("[name=close]").addEventListener("click", closeCell);
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  closeCell();
});
// A browser may also close it without asking.
dialog.addEventListener("close", () => !dialog.open && !backwards && address().on && closeCell());
// Its content covers it whole, so only the backdrop is left. A selection that is dragged out of it is no click.
let pressed = null;
dialog.addEventListener("pointerdown", ({ target }) => (pressed = target));
dialog.addEventListener("click", ({ target }) => target === dialog && pressed === dialog && closeCell());
