// Building elements. Users' text reaches the page as text nodes alone.
const RIGHT_TO_LEFT = "[\\u0590-\\u08ff\\u200f\\ufb1d-\\ufdff\\ufe70-\\ufefc\\u{10800}-\\u{10fff}\\u{1e800}-\\u{1efff}]+";
const RIGHT_TO_LEFT_RUN = new RegExp(`(${RIGHT_TO_LEFT}(?:[,.!?]? +(?:\\d+ +)?${RIGHT_TO_LEFT})*)`, "u");

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function button(className, words, onClick) {
  const node = element("button", className, words);
  node.type = "button";
  if (onClick) node.addEventListener("click", onClick);
  return node;
}

// Our own sentences have code in backticks.
const prose = (sentence) => sentence.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? element("code", "", piece) : piece));

const grouped = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

// A run of right-to-left letters would pull the quotes, arrows and numbers beside it into its own order.
function isolated(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const mixed = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (RIGHT_TO_LEFT_RUN.test(node.data) && !node.parentNode.closest("bdi")) mixed.push(node);
  }
  for (const node of mixed) {
    const pieces = node.data.split(RIGHT_TO_LEFT_RUN).map((piece, at) => (at % 2 ? element("bdi", "", piece) : piece));
    node.replaceWith(element("span", "", pieces));
  }
  return root;
}
