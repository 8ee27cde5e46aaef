// The top of the page: what waits, what is held, and the work items.

// cautions are what a person should know of a loop before they open it to decide.
function cautions(loop) {
  const red = redGates(loop);
  const badges = [
    (loop.node === 'escalated' || loop.forced) && badge(loop),
    loop.under && h('span.badge.warn', 'On top of ' + nameOf(loop.under[0])),
    (red.length > 2 ? [count(red.length, 'red gate') + (loop.waived ? `, ${loop.waived.length} waived` : '')] : red).map(text => h('span.badge.bad', text)),
    loop.findings && h('span.badge.warn', count(loop.findings, 'open finding')),
  ].flat().filter(Boolean);
  return badges.length ? badges : h('span.badge.good', 'No open findings');
}

function queueRow(loop) {
  const size = isItem(loop) ? nodeName(loop.node) : count(loop.files ?? 0, 'file') + (loop.attempt > 1 ? ` · attempt ${loop.attempt}` : '');
  return h('a.row', {href: linkTo(loop.id)}, what(loop, loop.title ?? ''), h('div.facts', h('span.dim', size), cautions(loop)));
}

const heldRow = loop => h('a.row', {href: linkTo(loop.id)}, what(loop, loop.reason), badge(loop));

const itemCard = item => h('div.card.item', {'data-key': item.id},
  byID.has(item.id) ? loopRow(byID.get(item.id)) : h('div.row', h('b.cut', item.id)), item.waves.length > 0 && waves(item));

// drawSection fills one list, and puts its total in its heading. With no words for an empty list, that is hidden.
function drawSection(id, things, {size, row, empty, total = things.length}) {
  $(id).closest('section').hidden = !things.length && !empty;
  patch($(id + '-total'), total > things.length ? `${number(things.length)} of ${number(total)}` : number(total));
  paged($(id), things, size, row, empty);
}

function drawOverview() {
  const {act} = data, queued = new Set(data.queue);
  drawSection('queue', data.queue.map(id => byID.get(id)), {size: 5, row: queueRow, empty: 'Nothing awaits a decision.'});
  drawSection('held', data.loops.filter(loop => filters.Held(loop) && !queued.has(loop.id)), {size: 3, row: heldRow});
  drawSection('signals', act.signals, {size: 5, row: signalRow, empty: 'Nothing has recurred.', total: act.signal_count});
  drawSection('candidates', act.candidates, {size: 3, row: candidateRow, total: act.candidate_count});
  drawSection('changes', act.changes.toReversed(), {size: 3, row: changeRow});
  drawSection('items', data.items, {size: 3, row: itemCard});
  patch($('trends-note'), act.totals.loops > 0 && `${count(act.totals.loops, 'ended loop')}, by ${act.interval}`);
  patch($('trends'), trends(act), act.uncovered_count > 0 && h('p', {id: 'uncovered'},
    `${count(act.uncovered_count, 'uncovered commit')} landed with no loop, the latest ${act.uncovered[0].slice(0, 10)}. See ${data.program} audit.`));
}
