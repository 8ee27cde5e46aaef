// Where the page begins: its data, its keys, and following a server.
let data, byID;

function stamp(state) {
  const made = new Date(data.at).toLocaleString('en', {dateStyle: 'medium', timeStyle: 'short'});
  patch($('stamp'), `${data.base} at ${data.commit} · `, state ?? made);
}

// draw shows a report. A later one changes only what differs, so the reader keeps their place.
async function draw(fresh) {
  if (fresh.more_loops) fresh.loops = fresh.loops.concat(await unpack(fresh.more_loops));
  data = fresh;
  byID = new Map(data.loops.map(loop => [loop.id, loop]));
  document.title = `${data.queue.length ? `(${data.queue.length}) ` : ''}${data.repo} · git pdca`;
  keepingFocus(() => {
    stamp();
    drawOverview();
    drawLoops();
    drawDetail();
    patch($('repo'), data.repo);
  });
}

// follow keeps a served page current. The server answers 304 until a ref moves.
async function follow() {
  for (;;) {
    try {
      if (!document.hidden || !data) {
        const answer = await server.ask('report.json', {headers: {'If-None-Match': `"${data?.version}"`}});
        if (answer.status === 200) await draw(await answer.json());
        stamp(h('span.toned.good', '● live'));
      }
    } catch (error) {
      if (!data) return server.explain(error);
      stamp(h('span.toned.bad', `not live, as of ${new Date(data.at).toLocaleTimeString('en')}. ${sentence(error.message)}`));
    }
    await new Promise(resolve => setTimeout(resolve, 2000));
  }
}

function move(by) {
  const rows = [...($('detail').open ? $('detail') : document).querySelectorAll('a.row')].filter(row => row.offsetParent);
  rows[Math.max(0, rows.indexOf(document.activeElement) + by)]?.focus();
}

function onKey(event) {
  // An open loop's sheet has keys of its own.
  if (!data || event.ctrlKey || event.metaKey || event.altKey || $('detail').open && $('detail-loops').hidden) return;
  const toFirst = () => $('loops').querySelector('a')?.focus();
  const keys = event.target === $('search') ? {ArrowDown: toFirst, Enter: toFirst} : {'/': () => $('search').select(), j: () => move(1), k: () => move(-1)};
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
}

function begin() {
  const dialog = $('detail');
  addEventListener('keydown', onKey);
  addEventListener('hashchange', () => data && drawDetail());
  $('search').addEventListener('input', () => {
    pageSizes.delete($('loops'));
    if (data) drawLoops();
    scrollTo(0, 0);
  });
  // A sheet draws its documents again whenever it needs to.
  new MutationObserver(() => $('detail-sheet').querySelectorAll('.prose').forEach(labelCells)).observe($('detail-sheet'), {childList: true, subtree: true});
  $('theme').addEventListener('click', toggleTheme);
  $('close').addEventListener('click', () => dialog.close());
  dialog.addEventListener('click', event => event.target === dialog && dialog.close());
  dialog.addEventListener('close', () => {
    if (dialog.open) return;
    history.replaceState(null, '', location.pathname + location.search);
    closeDetail();
  });
  // A served page holds no report, since anyone may ask for the page.
  const included = JSON.parse($('data').textContent);
  if (included) draw(included);
  else follow();
}
