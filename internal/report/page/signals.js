// What Act has learnt: signals, the candidates that people noted, and the changes made to the process.

const rateOf = signal => signal.runs ? `${percent(signal.rate)} of ${count(signal.runs, 'run')}` : '';
const causeOf = signal => signal.cause ? `${signal.cause.sightings} of ${signal.sightings}: ${signal.cause.text}` : '';

function signalRow(signal) {
  const more = [rateOf(signal), causeOf(signal)].filter(Boolean).join(' · ');
  return h('a.row.signal', {href: linkToSignal(signal.id)},
    h('p', signal.text), h('span.dim', count(signal.loops, 'loop')), more && h('div.cause.cut.dim', more),
    svg('svg.meter', {'aria-hidden': true}, svg('rect', {width: 100 * signal.loops / data.act.signals[0].loops + '%', height: 4, rx: 2})));
}

const candidateRow = ({loop, text}) => h('div.row.note', {tabindex: -1}, h('p', text), h('span.dim', loopLink(loop)));

function changeRow({signal, change, at, result, before, since}) {
  const [words, tone] = {
    'came-back': [`Came back in ${since.seen} of ${count(since.loops, 'loop')}`, 'bad'],
    'not-seen': [`Not seen in ${count(since.loops, 'loop')} since`, 'good'],
  }[result] ?? ['Too early to tell', 'quiet'];
  const about = h('div.dim', h('a.named', {href: linkToSignal(signal)}, signal), ` · ${day(at)} · before: ${before.seen} of ${count(before.loops, 'loop')}`);
  return h('div.row.note', {tabindex: -1}, h('div', h('p', change), about), h('span.badge.' + tone, words));
}

// signalPanel is a signal in full, for the dialog.
function signalPanel(id) {
  const place = data.act.signals.findIndex(signal => signal.id === id), signal = data.act.signals[place];
  const show = command(`${data.program} act show ${shellWord(id)}`);
  if (!signal) return {title: 'No such signal', body: [h('p', `“${id}” is not among the signals on this page. This looks for it among all of them:`), show]};
  const loops = data.loops.filter(loop => loop.signals?.includes(place)), elsewhere = signal.loops - loops.length;
  const changes = data.act.changes.filter(change => change.signal === id);
  return {title: 'What keeps coming back', loops, body: [
    h('p.lead', signal.text),
    h('p.dim', [`Seen ${count(signal.sightings, 'time')} in ${count(signal.loops, 'loop')}`, rateOf(signal)].filter(Boolean).join(' · ')),
    signal.cause && [h('h3', 'Commonest cause'), h('p', causeOf(signal))],
    signal.example && signal.example !== signal.text && [h('h3', 'A typical one'), h('p', signal.example)],
    h('h3', 'Latest'),
    h('ul.sightings', signal.latest.toReversed().map(seen => h('li', loopLink(seen.loop), ' ', seen.text, ' ', h('span.dim', seen.evidence)))),
    show,
    changes.length > 0 && [h('h3', 'Changes made against it'), h('div.card', changes.map(changeRow))],
    h('h3', 'Loops ', h('small', number(loops.length), elsewhere > 0 && `, and ${number(elsewhere)} that only the ledger has`)),
  ]};
}
