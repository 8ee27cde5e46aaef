// The list of all loops, with its search and filters.
let filter = 'All';

const isOpen = loop => !loop.landed && standing(loop)[1] !== 'quiet';
const filters = {
  'All': () => true,
  'Open': isOpen,
  'Awaiting sign-off': loop => isOpen(loop) && loop.state === 'AWAITING_SIGNOFF',
  'Held': loop => isOpen(loop) && (standing(loop)[1] === 'bad' || loop.unmergeable),
  'Ready': loop => isOpen(loop) && standing(loop)[1] === 'good',
  'Landed': loop => loop.landed && !loop.imported,
  'Waived': loop => loop.waived,
  'Forced': loop => loop.forced,
  'Discontinued': loop => loop.state === 'DISCONTINUED',
  'Imported': loop => loop.imported,
};

// search returns the loops that have every word. Most loops ran the same gates, so one that
// matches only by a gate that passed comes last.
function search(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return data.loops;
  const text = loop => loop.text ??= [
    loop.id, loop.title, loop.aliases, loop.branch, loop.reason, loop.node, nodeName(loop.node), loop.state, standing(loop)[0],
    loop.pr && '#' + loop.pr, redGates(loop), loop.signals?.map(i => data.act.signals[i].id),
  ].flat().join(' ').toLowerCase();
  const has = all => words.every(word => all.includes(word));
  const rank = loop => has(text(loop)) ? 'first' : has(`${text(loop)} ${loop.gates?.join(' ').toLowerCase() ?? ''}`) ? 'last' : 'none';
  const {first = [], last = []} = Object.groupBy(data.loops, rank);
  return first.concat(last);
}

const badge = loop => h('span.badge.' + standing(loop)[1], standing(loop)[0]);
const what = (loop, about) => h('div.what', h('div.cut', h('b', nameOf(loop.id))), h('div.cut.dim', about));

function loopRow(loop) {
  return h('a.row.loop', {href: linkTo(loop.id)},
    what(loop, loop.title ?? loop.reason ?? ''),
    h('div.badges', badge(loop), loop.waived && h('span.badge.bad', `${count(loop.waived.length, 'red gate')} waived`)),
    h('div.place', h('div.track.' + standing(loop)[1], places(loop).map(([, place]) => h('i.' + place))), h('div.cut.dim', nodeName(loop.node))),
    h('div.when.dim', loop.at && day(loop.at)));
}

function drawLoops() {
  const found = search($('search').value), shown = found.filter(filters[filter]);
  const choose = name => () => {
    filter = name;
    drawLoops();
  };
  $('overview').hidden = $('search').value.trim() !== '';
  patch($('filters'), Object.entries(filters).map(([name, keep]) => {
    const n = found.filter(keep).length;
    return (n > 0 || name === filter) && h('button', {'data-key': name, 'aria-pressed': name === filter, onclick: choose(name)}, name, h('small', number(n)));
  }));
  patch($('shown'), (shown.length < data.loops.length ? `${number(shown.length)} of ` : '') + number(data.loops.length));
  const none = found.length ? `No such loop is among “${filter}”. Choose All to see ${count(found.length, 'other')}.` : 'No loop matches.';
  paged($('loops'), shown, 25, loopRow, data.loops.length ? none : `There is no loop yet. Commit a change on a new branch, and run ${data.program} signoff.`);
}
