// What a cell of the matrix can be.
const STATES = {
  passed: { mark: "✓", style: "plain", label: "passes good" },
  killed: { mark: "●", style: "kill", label: "kills" },
  uncounted: { mark: "●", style: "plain", label: "kills, but also fails good work" },
  survived: { mark: "·", style: "plain", label: "passes bad, not a target" },
  missed: { mark: "○", style: "miss", label: "misses its target", problem: true },
  elsewhere: { mark: "≠", style: "miss", label: "fails for the wrong reason", problem: true },
  failed: { mark: "✗", style: "fault", label: "fails good", problem: true },
  error: { mark: "!", style: "fault", label: "error", problem: true },
  unstable: { mark: "~", style: "fault", label: "passes differ", problem: true },
  disputed: { mark: "?", style: "fault", label: "judges disagree", problem: true },
  unasked: { mark: "–", style: "plain", label: "not asked" },
};
const BY_CELL = { e: "error", w: "elsewhere", u: "unstable", d: "disputed", "-": "unasked" };
const KINDS = { good: "known-good", bad: "known-bad", mutant: "mutant" };
const VERDICT_MARKS = { trusted: "✓", revise: "△", reject: "✗" };

function stateOf(suite, check, index) {
  const cell = check.cells[index];
  if (cell in BY_CELL) return STATES[BY_CELL[cell]];
  if (suite.cases[index].kind === "good") return cell === "p" ? STATES.passed : STATES.failed;
  if (cell === "f") return check.catches ? STATES.killed : STATES.uncounted;
  return index in check.troubled ? STATES.missed : STATES.survived;
}

const troubleOf = (check, index) => check.troubles[check.troubled[index]];
const kindOf = (item) => (item.kind !== "mutant" && "base" in item ? `${item.kind} variant` : KINDS[item.kind]);
const verdictBadge = (check) => element("span", `badge ${check.verdict}`, `${VERDICT_MARKS[check.verdict]} ${check.verdict}`);

// The check that has most to say about a case.
function mostTelling(suite, checks, index) {
  const first = (wanted) => checks.find((check) => wanted(stateOf(suite, check, index)));
  const missed = first((state) => state.style === "miss");
  return missed ?? first((state) => state.problem) ?? first((state) => state === STATES.killed) ?? checks[0];
}
