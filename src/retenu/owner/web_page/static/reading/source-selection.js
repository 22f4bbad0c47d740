// Selections in the reading view. Each run of text has its offset in the kept text, in `data-at`.

const RUNS = "[data-at]";
const BLOCKS = "p, li, td, th, pre, h2, h3, h4, h5, h6";

// The selection's offsets, or null. The server counts code points, and a browser UTF-16 units.
export function selectedSpan(text) {
  const selection = getSelection();
  if (selection.isCollapsed || !String(selection).trim()) return null;
  const range = selection.getRangeAt(0);
  let span = null;
  for (const run of text.querySelectorAll(RUNS)) {
    const node = run.firstChild;
    if (!node || !range.intersectsNode(node)) continue;
    const first = node === range.startContainer ? range.startOffset : 0;
    const last = node === range.endContainer ? range.endOffset : node.length;
    if (!node.data.slice(first, last).trim()) continue;
    const offset = units => Number(run.dataset.at) + [...node.data.slice(0, units)].length;
    span = { start: span?.start ?? offset(first), end: offset(last) };
  }
  return span;
}

// Selects the same characters again after `refill`, which replaces the text's nodes.
export function keepingSelection(text, refill) {
  const span = selectedSpan(text), isBackward = getSelection().direction === "backward";
  refill();
  if (!span) return;
  const runs = [...text.querySelectorAll(RUNS)].filter(run => run.firstChild);
  const point = (run, offset) =>
    [run.firstChild, [...run.firstChild.data].slice(0, offset - run.dataset.at).join("").length];
  const ends = [
    point(runs.findLast(run => run.dataset.at <= span.start), span.start),
    point(runs.findLast(run => run.dataset.at < span.end), span.end),
  ];
  getSelection().setBaseAndExtent(...(isBackward ? ends.reverse() : ends).flat());
}

// Selects the next sentence, or the one before. With no selection, it takes the one that has
// the element `mark`, or else the first in sight.
export function selectSentence(text, isForward, mark) {
  const selection = getSelection(), all = sentences(text);
  const current = selectedSpan(text) && selection.getRangeAt(0);
  const order = (range, ends) => range.compareBoundaryPoints(ends, current);
  let next;
  if (!current && mark) next = all.find(range => range.intersectsNode(mark.firstChild));
  else if (!current) next = all.find(range => range.getBoundingClientRect().top >= 0);
  else if (isForward) next = all.find(range => order(range, Range.END_TO_END) > 0);
  else next = all.findLast(range => order(range, Range.START_TO_START) < 0);
  if (!next) return;
  selection.setBaseAndExtent(next.startContainer, next.startOffset, next.endContainer, next.endOffset);
  const { top, bottom } = next.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight * 0.8) scrollBy(0, top - innerHeight / 3);
}

function sentences(text) {
  const segmenter = new Intl.Segmenter(undefined, { granularity: "sentence" });
  const runs = [...text.querySelectorAll(RUNS)].filter(run => run.firstChild);
  return [...Map.groupBy(runs, run => run.closest(BLOCKS)).values()].flatMap(block => {
    const nodes = block.map(run => run.firstChild);
    const segments = [...segmenter.segment(nodes.map(node => node.data).join(""))];
    return segments.filter(({ segment }) => segment.trim()).map(({ segment, index }) => {
      const [end, lastUnit] = locate(nodes, index + segment.trimEnd().length - 1);
      const [start, firstUnit] = locate(nodes, index);
      const range = new Range();
      range.setStart(start, firstUnit);
      range.setEnd(end, lastUnit + 1);
      return range;
    });
  });
}

// The node that holds a position of the nodes' joined text, and the position within it.
function locate(nodes, position) {
  for (const node of nodes) {
    if (position < node.length) return [node, position];
    position -= node.length;
  }
}
