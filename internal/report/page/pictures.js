const measures = [
  {name: 'accepted first time', top: 1, of: m => m.first_pass_rate, show: n => percent(n)},
  {name: 'rounds per loop', of: m => m.mean_rounds, show: n => n.toFixed(1)},
  {name: 'per loop with a known cost', of: m => m.priced ? m.cost_usd / m.priced : null, show: n => '$' + n.toFixed(2)},
];

function chart(measure, {totals, trend, interval}) {
  const overall = measure.of(totals), periods = trend.filter(p => measure.of(p) !== null);
  if (overall === null) return h('figure.card.chart', h('p.empty', 'No runner has reported a cost.'));
  const caption = h('figcaption', h('b', measure.show(overall)), h('span.dim', measure.name));
  if (!periods.length) return h('figure.card.chart', caption);
  const [left, right, high, low] = [36, 344, 10, 66];
  const top = measure.top ?? (Math.ceil(Math.max(...periods.map(measure.of))) || 1);
  const first = Date.parse(periods[0].start), span = Date.parse(periods.at(-1).start) - first;
  const x = p => left + (right - left) * (span ? (Date.parse(p.start) - first) / span : 0.5);
  const y = n => low - (low - high) * n / top;
  const curve = periods.map(p => `${x(p)},${y(measure.of(p))}`).join(' ');
  return h('figure.card.chart', caption, svg('svg', {viewBox: '0 0 350 84', role: 'img', 'aria-label': `${measure.name}, by ${interval}`},
    [0, top / 2, top].map(n => [
      svg('line', {x1: left, x2: right, y1: y(n), y2: y(n)}),
      svg('text', {x: left - 6, y: y(n) + 3, 'text-anchor': 'end'}, measure.show(n)),
    ]),
    svg('polygon.area', {points: `${x(periods[0])},${low} ${curve} ${x(periods.at(-1))},${low}`}),
    svg('polyline.curve', {points: curve}),
    periods.map(p => svg('circle', {cx: x(p), cy: y(measure.of(p)), r: 2.5},
      svg('title', `${day(p.start)}: ${measure.show(measure.of(p))}, from ${count(p.loops, 'loop')}`))),
    svg('text', {x: x(periods[0]), y: 81, 'text-anchor': span ? 'start' : 'middle'}, day(periods[0].start)),
    span > 0 && svg('text', {x: right, y: 81, 'text-anchor': 'end'}, day(periods.at(-1).start))));
}

function trends(act) {
  if (!act.totals.loops) return [h('p.card.empty', 'Trends begin when a loop has ended.')];
  const cell = (measure, p) => h('td', measure.of(p) === null ? 'unknown' : measure.show(measure.of(p)));
  return [h('div.charts', measures.map(m => chart(m, act))), labelCells(h('details', h('summary.dim', 'As a table'), h('table',
    h('tr', [`${act.interval} from`, 'loops', ...measures.map(m => m.name)].map(name => h('th', name))),
    act.trend.map(p => h('tr', h('td', day(p.start)), h('td', String(p.loops)), measures.map(m => cell(m, p)))))))];
}

// waves draws a work item's loops in columns, each after those that it needs.
function waves(item) {
  const [width, height, across, down, head] = [190, 44, 56, 10, 22];
  const at = new Map(item.waves.flatMap((wave, i) => wave.map((part, j) => [part.id, {x: 1 + i * (width + across), y: head + j * (height + down)}])));
  const fit = (text, most) => text.length > most ? text.slice(0, most - 1) + '…' : text;
  const edge = (from, to) => {
    const [x1, y1, x2, y2] = [from.x + width, from.y + height / 2, to.x, to.y + height / 2];
    return svg('path', {d: `M${x1} ${y1}H${x2 - across}C${x2 - across / 2} ${y1} ${x2 - across / 2} ${y2} ${x2} ${y2}`});
  };
  const box = part => {
    const loop = byID.get(part.id), {x, y} = at.get(part.id), [label, tone] = loop ? standing(loop) : [part.standing, 'quiet'];
    const name = part.id.slice(item.id.length + 1);
    return svg((loop ? 'a.' : 'g.') + tone, loop && {href: linkTo(part.id)}, svg('title', `${part.id}: ${loop?.title ?? part.title ?? label}`),
      svg('rect', {x, y, width, height, rx: 7}),
      svg('text', {x: x + 11, y: y + 18}, fit(part.title ? `${name} ${part.title}` : name, 25)),
      svg('text.state', {x: x + 11, y: y + 34}, label + (part.pr ? ` · #${part.pr}` : '')));
  };
  const parts = item.waves.flat(), tallest = Math.max(...item.waves.map(wave => wave.length));
  return h('div.waves', {'data-key': item.id, tabindex: 0, role: 'group', 'aria-label': `The waves of ${item.id}`}, svg('svg', {width: item.waves.length * (width + across) - across + 2, height: head + tallest * (height + down) - down + 1},
    item.waves.map((wave, i) => svg('text.wave', {x: at.get(wave[0].id).x, y: 13}, `Wave ${i + 1}`)),
    parts.map(part => (part.needs ?? []).map(need => edge(at.get(need), at.get(part.id)))),
    parts.map(box)));
}
