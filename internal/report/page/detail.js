// The dialog, which shows what the address links to: a loop, a signal, or that there is no such thing.

// opened is the link that the dialog shows.
let opened = '';

function loopPanel(loop) {
  const tone = standing(loop)[1], item = data.items.find(item => item.id === loop.id.split('/')[0]);
  const facts = [loop.branch && 'on ' + loop.branch, loop.pr && '#' + loop.pr, loop.attempt > 1 && `attempt ${loop.attempt}`, loop.cost && '$' + loop.cost.toFixed(2)];
  const step = ([node, place]) => h('li.' + place, {title: node}, place === 'here' && {'aria-current': 'step'}, nodeName(node), place === 'missed' && ' (never passed)');
  const waiver = ({gate, by, reason}) => h('p.waiver', h('b', `Gate ${gate} is red. `), `${by} waived it`, reason ? `: ${reason}` : '.');
  return {title: nameOf(loop.id), badge: badge(loop), loop, body: [
    h('p.about', loop.title), h('p.dim', facts.filter(Boolean).join(' · ')),
    h('ol.steps.' + tone, {'aria-label': 'Steps'}, places(loop).map(step)),
    h('div.verdict.' + tone, h('p', sentence(loop.reason ?? 'a person has accepted exactly this content')),
      loop.under && h('p', 'It can merge only after ', loop.under.map((id, i) => [i > 0 && ', ', loopLink(id)]), '.'),
      loop.waived?.map(waiver), h('p.dim', loop.assignment), loop.command && command(loop.command)),
    item?.waves.length > 0 && waves(item),
  ]};
}

// otherPanel is for a name that no loop has.
function otherPanel(name) {
  const item = data.items.find(item => item.id === name || item.waves.flat().some(part => part.id === name));
  if (item) return {title: name, body: [item.id !== name && h('p', `This task of ${item.id} has no loop in this clone.`), waves(item)]};
  const alike = search(name.replace(/\/change$/, ''));
  return {title: 'No such loop', loops: alike.length ? alike : undefined, body: [
    h('p.lead', `This page has no loop called “${name}”.`),
    h('p.dim', data.version ? 'If it is on someone else’s branch, run git fetch.' : `If it is newer than this page, run git fetch and then ${data.program} report.`),
    alike.length > 0 && h('h3', 'Loops that mention it'),
  ]};
}

function panelFor(name) {
  if (name.startsWith('signal=')) return signalPanel(name.slice('signal='.length));
  const loop = loopNamed(name);
  return loop ? loopPanel(loop) : otherPanel(name);
}

async function drawDetail() {
  const name = linked(), dialog = $('detail'), another = name !== opened;
  opened = name;
  if (!name) return closeDetail();
  const {title, badge, body, loops, loop} = panelFor(name);
  if (another) {
    pageSizes.delete($('detail-loops'));
    for (const id of ['detail-body', 'detail-summary']) $(id).replaceChildren();
  }
  patch($('detail-title'), title);
  patch($('detail-badge'), badge);
  patch($('detail-body'), body);
  $('detail-loops').hidden = !loops;
  paged($('detail-loops'), loops ?? [], 10, loopRow, 'This clone has none of them.');
  if (!dialog.open) dialog.showModal();
  if (another) {
    $('close').focus();
    dialog.scrollTop = 0;
  }
  await Promise.all([drawSheet(loop), drawSummary(loop)]);
}

// drawSummary shows the loop's summary. It is folded below a sheet, which says most of it.
async function drawSummary(loop) {
  if (!loop) return patch($('detail-summary'));
  const [batch, place] = loop.summary, html = (await unpack(data.summaries[batch]))[place];
  if (loopNamed(opened) !== loop) return;
  const prose = labelCells(showProse(html));
  if (prose.firstElementChild?.localName === 'h1') prose.firstElementChild.remove();
  patch($('detail-summary'), hasSheet(loop) ? h('details', h('summary', 'The summary, as it is recorded'), prose) : prose);
}

function closeDetail() {
  opened = '';
  drawSheet();
  $('detail').close();
}
