// How a mutant differs from its example: line by line, and then word by word.
const MOST_EDITS = 2000;
const WORD = /[\p{L}\p{N}\p{M}_]+|[^]/gu;
const INVISIBLE = /(?! )[\p{Cf}\p{Zs}]/gu;
const KEPT_AROUND_WORDS = 80;

// Myers' algorithm. It gives the pairs of positions that hold the same item, or none when the two are too unlike.
function matches(before, after) {
  const rounds = [];
  const reach = (edits, diagonal) => rounds[edits]?.[diagonal + edits] ?? -1;
  const origin = (edits, diagonal) => (reach(edits - 1, diagonal - 1) < reach(edits - 1, diagonal + 1) ? 1 : -1);
  const start = (edits, diagonal) => {
    const side = origin(edits, diagonal);
    return edits ? reach(edits - 1, diagonal + side) + (side < 0 ? 1 : 0) : 0;
  };
  const traceBack = (edits, diagonal) => {
    const pairs = [];
    for (; edits >= 0; diagonal += origin(edits--, diagonal)) {
      for (let at = reach(edits, diagonal) - 1; at >= start(edits, diagonal); at--) pairs.push([at, at - diagonal]);
    }
    return pairs.reverse();
  };
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    rounds.push(new Int32Array(2 * edits + 1));
    for (let diagonal = -edits; diagonal <= edits; diagonal += 2) {
      let at = start(edits, diagonal);
      while (at < before.length && at - diagonal < after.length && before[at] === after[at - diagonal]) at++;
      rounds[edits][diagonal + edits] = at;
      if (at >= before.length && at - diagonal >= after.length) return traceBack(edits, diagonal);
    }
  }
  return [];
}

// Stretches that are the same take turns with those that changed.
function hunks(before, after, keyOf = (item) => item) {
  const found = [];
  let [left, right] = [0, 0];
  for (const [one, other] of [...matches(before.map(keyOf), after.map(keyOf)), [before.length, after.length]]) {
    if (one > left || other > right) found.push({ removed: before.slice(left, one), added: after.slice(right, other) });
    if (one < before.length) {
      if (!found[found.length - 1]?.same) found.push({ same: [] });
      found[found.length - 1].same.push(after[other]);
    }
    [left, right] = [one + 1, other + 1];
  }
  return found;
}

function markedWords(text) {
  const escape = (character) => `\\u${character.codePointAt(0).toString(16).padStart(4, "0")}`;
  return text && element("mark", "", text.replace(INVISIBLE, escape));
}

// In a very long line, the changed words would be lost among the others.
function unchangedWords(text) {
  const hidden = text.slice(KEPT_AROUND_WORDS, -KEPT_AROUND_WORDS);
  if (hidden.length < KEPT_AROUND_WORDS) return text;
  const unfold = ({ target }) => target.replaceWith(isolated(element("span", "", hidden)));
  const fold = button("badge plain", `${counted(hidden.length, "more character")}`, unfold);
  return element("span", "", text.slice(0, KEPT_AROUND_WORDS), fold, text.slice(-KEPT_AROUND_WORDS));
}

// Two phrases that share only their spaces read best as one change.
function withoutLoneSpaces(parts) {
  const isLoneSpace = (part, at) => part.same?.join("") === " " && at > 0 && at < parts.length - 1;
  return parts.map((part, at) => (isLoneSpace(part, at) ? { removed: part.same, added: part.same } : part));
}

function changedLines({ removed, added }) {
  const words = (lines) => lines.join("\n").match(WORD) ?? [];
  const parts = withoutLoneSpaces(hunks(words(removed), words(added)));
  const side = (lines, tag, sign, key) => {
    if (!lines.length) return [];
    const drawn = [[]];
    for (const part of parts) {
      const draw = part.same || !removed.length || !added.length ? unchangedWords : markedWords;
      (part.same ?? part[key]).join("").split("\n").forEach((piece, at) => {
        if (at) drawn.push([]);
        drawn[drawn.length - 1].push(draw(piece));
      });
    }
    return drawn.map((pieces) => ({ tag, sign, pieces }));
  };
  return [...side(removed, "del", "-", "removed"), ...side(added, "ins", "+", "added")];
}

// In JSON, a member that comes or goes at the end also moves a comma on its neighbour, which is no change.
function diffListing(before, after, isJson) {
  const keyOf = (line) => (isJson ? line.replace(/,$/, "") : line);
  const unchanged = (line) => ({ tag: "div", sign: "", pieces: [line] });
  const lines = hunks(before, after, keyOf).flatMap((hunk) => (hunk.same ? hunk.same.map(unchanged) : changedLines(hunk)));
  const matters = (at) => lines.length <= 24 || lines[at].sign;
  return listing(lines.length, matters, (at) => lineNode(lines[at].tag, lines[at].sign, lines[at].pieces));
}
