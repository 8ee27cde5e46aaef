// The cursor is the keyboard's focus. It moves over files' names and their lines, across files.

function moveTo(node, block = 'nearest') {
  node.focus({preventScroll: true});
  (node.matches('.pane-name') ? node.closest('.pane-head') : node).scrollIntoView({block});
}

// holdAt scrolls so that a node is where it was before the sheet was drawn again.
function holdAt(node, top) {
  node.scrollIntoView({block: 'center'});
  let scroller = node.parentElement;
  const scrolls = box => box.scrollHeight > box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY);
  while (scroller && !scrolls(scroller)) scroller = scroller.parentElement;
  (scroller ?? document.scrollingElement).scrollBy(0, node.getBoundingClientRect().top - top);
}

const belowBar = view => view.bar.getBoundingClientRect().bottom;

function inSight(view, node) {
  const {top, bottom} = node.getBoundingClientRect();
  return bottom > belowBar(view) && top < innerHeight;
}

// paneInSight returns the first file that reaches below the bar, or else the last.
function paneInSight(view) {
  const edge = belowBar(view) + 24;
  return view.panes.find(pane => pane.node.getBoundingClientRect().bottom > edge) ?? view.panes.at(-1);
}

// cursorOf returns the file that has the cursor, and the element in it. If the person has scrolled away, there is
// no element, and the file is the one in sight.
function cursorOf(view) {
  const node = document.activeElement, pane = view.root.contains(node) && node.closest('.pane')?.pane;
  return pane && inSight(view, node) ? {pane, node} : {pane: paneInSight(view)};
}

// step returns the next element that matches a selector, going forwards (1) or back (-1) from the cursor.
function step(view, way, selector) {
  const {pane, node} = cursorOf(view), edge = belowBar(view) + 40;
  const side = way > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = node ? stop => !stop.contains(node) && node.compareDocumentPosition(stop) & side :
    stop => (stop.getBoundingClientRect().top - edge) * way > 0;
  for (let i = view.panes.indexOf(pane); view.panes[i]; i += way) {
    view.panes[i].ensure();
    const stops = [...view.panes[i].node.querySelectorAll(selector)].filter(stop => !stop.closest('[hidden]'));
    const stop = way > 0 ? stops.find(ahead) : stops.findLast(ahead);
    if (stop) return stop;
  }
  return null;
}

// lineIn returns a row's line on the side that the cursor is on, or else its only one.
function lineIn(row) {
  const here = document.activeElement, onLeft = here.matches('.split .line:first-child');
  const lines = [...row.querySelectorAll('.line')];
  return lines.at(onLeft ? 0 : -1) ?? row;
}

function goToLine(view, way) {
  const stop = step(view, way, '.pane-name, .pair');
  if (stop) moveTo(lineIn(stop));
}

function goToSide(way) {
  const other = document.activeElement[way > 0 ? 'nextElementSibling' : 'previousElementSibling'];
  if (other?.line) moveTo(other);
}

function goToChange(view, way) {
  const stop = step(view, way, '.first-changed');
  if (stop) moveTo(lineIn(stop), 'center');
  else view.say(way > 0 ? 'No open file has a later change. Press d to decide.' : 'That was the first change.');
}

function goToNote(view, way) {
  const stop = step(view, way, '.finding-card, .said, .remark.has-words, .line:has(.mark-label)');
  if (!stop) return view.say('There is no further finding, comment or untested line in an open file.');
  stop.tabIndex = -1;
  moveTo(stop, 'center');
}

function goToFile(view, way) {
  const {pane, node} = cursorOf(view);
  if (!pane) return;
  // From above the files, the next one is the first.
  const above = !node && pane.node.getBoundingClientRect().top > belowBar(view) + 24;
  const next = view.panes[view.panes.indexOf(pane) + (above && way > 0 ? 0 : way)];
  if (next) next.enter();
  else if (way > 0) goToDecision(view);
  else goToPart(view, 'title');
}

// finishFile marks the file as read and goes to the next that is not. On a file that is read, it undoes that.
function finishFile(view) {
  const {pane} = cursorOf(view);
  if (!pane || !inSight(view, pane.node)) return view.say('Go to a file first, with ].');
  pane.setRead(!pane.read);
  if (!pane.read) return pane.enter();
  const at = view.panes.indexOf(pane), next = [...view.panes.slice(at), ...view.panes].find(other => !other.read);
  if (next) next.enter();
  else goToDecision(view);
}

function goToPart(view, key) {
  const heading = view.root.querySelector(`[data-key="${key}"]`);
  heading.focus({preventScroll: true});
  heading.parentNode.scrollIntoView({block: 'start'});
}

function goToFiles(view) {
  if (!view.panes.length) return view.say('There is no file to show.');
  view.list.node.firstChild.open = true;
  view.list.current.focus();
}

function goToDecision(view) {
  goToPart(view, 'part decision');
  const {fields} = view.decision;
  (fields.querySelector(':checked') ?? fields.querySelector('input')).focus({preventScroll: true});
}
