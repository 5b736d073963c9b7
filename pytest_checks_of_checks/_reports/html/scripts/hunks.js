// Comparing two sequences.
const MOST_EDITS = 2000;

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
