let data, byID, filter = 'All';

// standing returns a loop's label and tone.
function standing(loop) {
  const state = loop.state[0] + loop.state.slice(1).toLowerCase().replace('_signoff', ' sign-off').replace('_', '-');
  if (loop.imported) return [state + ' · imported', 'quiet'];
  if (loop.state === 'DISCONTINUED' || loop.state === 'RESOLVED') return [state, 'quiet'];
  if (loop.forced) return [loop.landed ? 'Landed by force' : state + ' · forced', 'bad'];
  if (loop.status === 'pass') return [loop.landed ? 'Landed' : 'Accepted', 'good'];
  if (loop.node === 'escalated') return ['Escalated', 'bad'];
  if (loop.state === 'AWAITING_SIGNOFF') return [state, 'warn'];
  // A work item is held for as long as one of its loops is open, which is no alarm.
  if (loop.graph !== 'pdlc-pr-loop' && loop.node === 'implementation') return ['In progress', 'busy'];
  if (loop.status === 'held') return [state + ' · held', 'bad'];
  if (loop.status === 'failed') return [state + ' · no verdict', 'bad'];
  return [state, 'busy'];
}

const isOpen = loop => !loop.landed && standing(loop)[1] !== 'quiet';
const filters = {
  'All': () => true,
  'Open': isOpen,
  'Awaiting sign-off': loop => isOpen(loop) && loop.state === 'AWAITING_SIGNOFF',
  'Held': loop => isOpen(loop) && standing(loop)[1] === 'bad',
  'Accepted': loop => isOpen(loop) && standing(loop)[1] === 'good',
  'Landed': loop => loop.landed && !loop.imported,
  'Forced': loop => loop.forced,
  'Discontinued': loop => loop.state === 'DISCONTINUED',
  'Imported': loop => loop.imported,
};

// places says where each node of the loop's graph lies from the loop.
function places(loop) {
  const nodes = data.graphs[loop.graph], here = nodes.indexOf(loop.reached ?? loop.node);
  const behind = node => loop.never_passed?.includes(node) ? 'missed' : 'passed';
  return nodes.map((node, i) => [node, loop.skipped?.includes(node) ? 'skipped' : i < here ? behind(node) : i === here ? 'here' : '']);
}

const badge = loop => h('span.badge.' + standing(loop)[1], standing(loop)[0]);
const what = (loop, about) => h('div.what', h('div.cut', h('b', short(loop.id))), h('div.cut.dim', about));

function loopRow(loop) {
  const tone = standing(loop)[1];
  return h('a.row', {href: linkTo(loop.id)},
    what(loop, loop.title ?? loop.reason ?? ''),
    h('div', badge(loop)),
    h('div.place', h('div.track.' + tone, places(loop).map(([, place]) => h('i.' + place))), h('div.cut.dim', loop.node)),
    h('div.when.dim', loop.at && day(loop.at)));
}

function queueRow(loop) {
  return h('a.row', {href: linkTo(loop.id)}, what(loop, loop.title ?? ''), h('div.facts',
    loop.graph === 'pdlc-pr-loop' ? h('span.dim', count(loop.files ?? 0, 'file'), loop.attempt > 1 && ` · attempt ${loop.attempt}`) : h('span.dim', loop.node),
    loop.node === 'escalated' ? badge(loop) : loop.findings ? h('span.badge.warn', count(loop.findings, 'open finding')) : h('span.badge.good', 'No open findings')));
}

const heldRow = loop => h('a.row', {href: linkTo(loop.id)}, what(loop, loop.reason), h('span.badge.bad', loop.node));

function signalRow(signal) {
  const meter = h('div.meter');
  meter.style.width = 100 * signal.loops / data.act.signals[0].loops + '%';
  return h('div.row.signal', {title: signal.text}, h('p', signal.text), h('span.dim', count(signal.loops, 'loop')), meter);
}

const itemCard = item => h('div.card.item', byID.has(item.id) ? loopRow(byID.get(item.id)) : h('div.row', h('b.cut', item.id)), item.waves.length > 0 && waves(item));

function drawLoops() {
  const words = $('search').value.toLowerCase().split(/\s+/).filter(Boolean);
  const text = loop => loop.text ??= [loop.id, loop.title, loop.branch, loop.reason, loop.node, standing(loop)[0], loop.pr && '#' + loop.pr].join(' ').toLowerCase();
  const found = data.loops.filter(loop => words.every(word => text(loop).includes(word))), shown = found.filter(filters[filter]);
  const choose = name => () => {
    filter = name;
    drawLoops();
    $('filters').querySelector('[aria-pressed=true]').focus();
  };
  $('overview').hidden = words.length > 0;
  $('filters').replaceChildren(...Object.entries(filters).flatMap(([name, keep]) => {
    const n = found.filter(keep).length;
    return n || name === filter ? h('button', {'aria-pressed': name === filter, click: choose(name)}, name, h('small', n.toLocaleString('en'))) : [];
  }));
  $('shown').textContent = shown.length < data.loops.length ? `${shown.length.toLocaleString('en')} of ${data.loops.length.toLocaleString('en')}` : '';
  paged($('loops'), shown, 25, loopRow, data.loops.length ? 'No loop matches.' : `There is no loop yet. Begin one with ${data.program} start NAME.`);
}

function stamp(state) {
  const made = new Date(data.at).toLocaleString('en', {dateStyle: 'medium', timeStyle: 'short'});
  $('stamp').replaceChildren(`${data.base} at ${data.commit} · `, state ?? made);
}

function draw(fresh) {
  data = fresh;
  byID = new Map(data.loops.map(loop => [loop.id, loop]));
  document.title = `${data.queue.length ? `(${data.queue.length}) ` : ''}${data.repo} · git pdca`;
  $('repo').textContent = data.repo;
  stamp();
  paged($('queue'), data.queue.map(id => byID.get(id)), 5, queueRow, 'Nothing awaits a decision.');
  const held = data.loops.filter(loop => filters.Held(loop) && !data.queue.includes(loop.id));
  $('held-section').hidden = !held.length;
  paged($('held'), held, 3, heldRow, '');
  paged($('signals'), data.act.signals, 5, signalRow, 'Nothing has recurred.');
  $('trends-note').textContent = data.act.totals.loops ? `${count(data.act.totals.loops, 'ended loop')}, by ${data.act.interval}` : '';
  const uncovered = data.act.uncovered;
  $('uncovered').hidden = !uncovered.length;
  $('uncovered').textContent = uncovered.length ?
    `${count(uncovered.length, 'uncovered commit')} landed with no loop, the latest ${uncovered[0].slice(0, 10)}. See ${data.program} audit.` : '';
  $('trends').replaceChildren(...trends(data.act));
  $('items-section').hidden = !data.items.length;
  paged($('items'), data.items, 3, itemCard, '');
  drawLoops();
  return drawDetail();
}

// Summaries are most of the page's bytes, so they are packed, and unpacked a batch at a time.
async function summaryOf(loop) {
  const [batch, place] = loop.summary;
  const packed = Uint8Array.from(atob(data.summaries[batch]), c => c.charCodeAt(0));
  return (await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'))).json())[place];
}

function command(text) {
  const code = h('code', text);
  const copy = ({target}) => navigator.clipboard.writeText(text).then(() => { target.textContent = 'Copied'; }, () => getSelection().selectAllChildren(code));
  return h('div.command', code, h('button', {click: copy}, 'Copy'));
}

async function drawDetail() {
  const hash = location.hash, dialog = $('detail'), loop = byID.get(hash.slice(1));
  if (!loop) return dialog.close();
  const prose = h('div.prose'), tone = standing(loop)[1], item = data.items.find(item => item.id === loop.id.split('/')[0]);
  // The one place where markup is taken in. It was rendered with no raw HTML, links or images.
  prose.innerHTML = await summaryOf(loop);
  if (location.hash !== hash) return;
  const facts = [loop.branch && 'on ' + loop.branch, loop.pr && '#' + loop.pr, loop.attempt > 1 && `attempt ${loop.attempt}`, loop.cost && '$' + loop.cost.toFixed(2)];
  const same = dialog.open && dialog.dataset.loop === loop.id, scrolled = same ? dialog.scrollTop : 0;
  const close = h('button.icon', {'aria-label': 'Close', click: () => dialog.close()}, '✕');
  dialog.replaceChildren(h('div',
    h('div.top', h('h2.cut', {id: 'detail-title'}, short(loop.id)), badge(loop), close),
    h('p', loop.title), h('p.dim', facts.filter(Boolean).join(' · ')),
    h('ol.steps.' + tone, {'aria-label': 'Place on the graph'}, places(loop).map(([node, place]) => h('li.' + place, place === 'here' && {'aria-current': 'step'}, node, place === 'missed' && ' (never passed)'))),
    h('div.verdict.' + tone, h('p', (loop.reason ?? 'a person has accepted exactly this content').replace(/^[a-z]+ /, word => word[0].toUpperCase() + word.slice(1))),
      h('p.dim', loop.assignment), loop.command && command(loop.command)),
    item?.waves.length > 0 && waves(item), dress(prose)));
  dialog.dataset.loop = loop.id;
  if (!dialog.open) dialog.showModal();
  close.focus();
  dialog.scrollTop = scrolled;
}

// follow keeps a served page current. The server answers 304 until a ref moves.
async function follow() {
  for (;;) {
    try {
      if (!document.hidden || !data) {
        const answer = await server.ask('report.json', {headers: {'If-None-Match': `"${data?.version}"`}});
        if (answer.status === 200) {
          const focused = document.activeElement.getAttribute('href'), box = document.activeElement.closest('[id]');
          await draw(await answer.json());
          if (focused) box.querySelector(`a[href="${focused}"]`)?.focus({preventScroll: true});
        }
        stamp(h('span.toned.good', '● live'));
      }
    } catch (error) {
      if (!data) return server.explain(error);
      stamp(h('span.toned.bad', {title: error.message}, `not live, as of ${new Date(data.at).toLocaleTimeString('en')}`));
    }
    await new Promise(resolve => setTimeout(resolve, 2000));
  }
}

function move(by) {
  const rows = [...document.querySelectorAll('a.row')].filter(row => row.offsetParent);
  rows[Math.max(0, rows.indexOf(document.activeElement) + by)]?.focus();
}

addEventListener('keydown', event => {
  if (event.ctrlKey || event.metaKey || event.altKey || $('detail').open) return;
  const keys = event.target === $('search')
    ? {ArrowDown: () => $('loops').querySelector('a')?.focus(), Enter: () => $('loops').querySelector('a')?.focus()}
    : {'/': () => $('search').select(), j: () => move(1), k: () => move(-1)};
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});
addEventListener('hashchange', drawDetail);
$('search').addEventListener('input', () => {
  pageSizes.delete($('loops'));
  drawLoops();
  scrollTo(0, 0);
});
$('detail').addEventListener('click', event => event.target === $('detail') && $('detail').close());
$('detail').addEventListener('close', () => $('detail').open || history.replaceState(null, '', location.pathname + location.search));
$('theme').addEventListener('click', () => {
  const style = document.documentElement.style, dark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
});

// A served page holds no report, since anyone may ask for the page.
const included = JSON.parse($('data').textContent);
if (included) draw(included);
else follow();
