// What comes before the code: where the loop stands, last time, what was asked, and the evidence.

const isRed = gate => ['fail', 'no-verdict', 'blocked'].includes(gate.result);
const waivable = gate => isRed(gate) && !gate.advisory && !gate.waived;
const clearable = finding => finding.open && finding.kind !== 'standing';

const part = (name, title, aside, ...body) => h('div.part.part-' + name,
  h('h3', {tabindex: -1, 'data-key': 'part ' + name}, title, aside && h('span.aside', aside)), body);

const placeLink = (view, key, place) => button('link', key, () => view.reveal(place), placeName(place));
const signature = note => [h('bdi', note.by), ', ', when(note.at)];

function drawOverview(view) {
  const {data} = view;
  return [
    h('div.lead',
      h('h2', {tabindex: -1, 'data-key': 'title'}, data.title || data.loop),
      h('p.aside', h('code', data.branch || data.loop), ' into ', h('code', data.target),
        data.files.length > 0 && [' · ', count(data.files.length, 'file'), ' ', tally(sumOf(data.files))]),
      view.draft.moved && notice('warn', 'The change is not the one that you began to answer. Your comments have ' +
        'followed their lines. Your decision and clearances were for the old content, and are gone.'),
      data.obstacle && notice('warn', h('b', 'It cannot be accepted as it stands: '), sentence(data.obstacle)),
      data.notes?.map(note => notice('busy', sentence(note)))),
    data.earlier && drawEarlier(view, data.earlier),
    data.asked.length > 0 && drawAsked(view),
    drawProof(data),
    data.gates.length > 0 && drawGates(view),
    data.findings.length > 0 && drawFindings(view),
  ];
}

const notice = (tone, ...text) => h('p.notice.is-' + tone, text);

const sumOf = files => ({
  added: files.reduce((sum, file) => sum + file.added, 0),
  removed: files.reduce((sum, file) => sum + file.removed, 0),
});

function drawEarlier(view, earlier) {
  const did = {
    'accept': 'Accepted', 'iterate-do': 'Sent back',
    'iterate-plan': 'Sent back for a new brief', 'discontinue': 'Discontinued',
  };
  const place = (comment, i) => comment.now?.path ? placeLink(view, 'earlier ' + i, comment.now) : placeName(comment);
  return part('earlier', 'Last time', null, h('ul.panel.rows',
    h('li', h('p.aside', h('b', did[earlier.decision] ?? earlier.decision), ' by ', signature(earlier)),
      earlier.reason && h('p.words', sentence(earlier.reason))),
    earlier.comments?.map((comment, i) => h('li', earlierCard(comment, place(comment, i), true)))));
}

function earlierCard(comment, heading, withCode) {
  const what = comment.line ? 'line' : 'file';
  return h('div.said', h('div.said-head', heading,
    comment.changed ? pill('busy', what + ' changed') : pill('warn', what + ' not changed')),
  withCode && comment.code?.trim() && h('code.quoted', comment.code.trim()),
  h('p.words', sentence(comment.text)));
}

function drawAsked(view) {
  const {asked} = view.data, rest = asked.filter(section => section.folded);
  const field = section => h('div.field', h('h4', section.title), showProse(section.html));
  const names = h('span.aside', rest.map(section => section.title).join(', '));
  return part('asked', 'What was asked', null, h('div.panel', asked.filter(section => !section.folded).map(field),
    rest.length > 0 && disclosure(view, 'brief', false, ['The rest ', names], rest.map(field))));
}

function drawProof({proven = [], unproven = []}) {
  const list = (name, title, tone, sign, items, otherwise) => part(name, title, null, h('ul.panel.claims',
    items.map(item => h('li', glyph(tone, sign), h('span', sentence(item)))),
    !items.length && h('li.aside', otherwise)));
  return proven.length + unproven.length > 0 && h('div.proof',
    list('proven', 'Proven', 'good', '✓', proven, 'Nothing is proven.'),
    list('unproven', 'Not proven', 'warn', '?', unproven, 'Nothing is listed.'));
}

// drawGates puts the gates that passed last, and folds them if they are many.
function drawGates(view) {
  const {gates} = view.data, passed = gates.filter(gate => gate.result === 'pass'), fold = passed.length > 3;
  const shown = [...gates.filter(gate => gate.result !== 'pass'), ...fold ? [] : passed];
  const rows = some => h('ul.rows', some.map(gate => drawGate(view, gate)));
  const names = h('span.aside', passed.map(gate => gate.id).join(', '));
  return part('gates', 'Gates', `${passed.length} of ${gates.length} passed`, h('div.panel',
    shown.length > 0 && rows(shown), fold && disclosure(view, 'passed', false, ['Passed ', names], rows(passed))));
}

function drawGate(view, gate) {
  const results = {
    'pass': ['good', '✓', 'passed'], 'fail': ['bad', '✕', 'failed'], 'no-verdict': ['bad', '!', 'gave no verdict'],
    'blocked': ['bad', '–', 'did not run'], 'unverifiable': ['warn', '?', 'could not verify'],
  };
  const [tone, sign, words] = results[gate.result] ?? ['quiet', '–', gate.result];
  const output = gate.output &&
    h('pre.output', {tabindex: 0, role: 'group', 'aria-label': 'Output of ' + spelled(gate.id)}, gate.output);
  return h('li.gate',
    h('div.gate-head', glyph(tone, sign), h('b', gate.id.replace(/^review:/, 'Review by ')), h('code', gate.command),
      pill(tone, words, gate.waived && ', waived', gate.advisory && isRed(gate) && ', advisory')),
    gate.evidence && gate.result !== 'pass' && !gate.output?.includes(gate.evidence) &&
      h('p.aside', sentence(gate.evidence)),
    output && disclosure(view, 'output ' + gate.id, waivable(gate), 'Output', output),
    gate.waived && settled('Waived', gate.waived),
    waivable(gate) && !view.sent && clearanceBox(view, gate.id, 'Waive', 'list'));
}

const settled = (verb, note) =>
  h('p.aside', h('b', verb), ' by ', signature(note), note.reason && [': ', h('bdi', note.reason)]);

function drawFindings(view) {
  const {findings} = view.data, open = findings.filter(clearable), closed = findings.filter(finding => !finding.open);
  const row = finding =>
    h('li', findingCard(view, finding, 'list', finding.path && placeLink(view, 'finding ' + finding.id, finding)));
  if (!open.length && !closed.length) return null;
  return part('findings', 'Findings', open.length ? `${open.length} open` : 'none open',
    h('div.panel', open.length > 0 && h('ul.rows', open.map(row)), closed.length > 0 &&
      disclosure(view, 'settled', false, count(closed.length, 'settled finding'), h('ul.rows', closed.map(row)))));
}

function findingCard(view, finding, where, place) {
  const kinds = {impl: 'Fault', human: 'Needs your judgment', standing: 'For you to answer'};
  const kind = finding.cleared ? 'Settled' : kinds[finding.kind] ?? finding.kind;
  const tone = !clearable(finding) ? 'quiet' : finding.kind === 'impl' ? 'bad' : 'warn';
  const repeats = finding.path && [finding.path, `${finding.path}:${finding.line}`].includes(finding.evidence);
  return h('div.said.finding-card.is-' + tone, {tabindex: -1, 'data-key': `card ${where} ${finding.id}`},
    h('div.said-head', h('b.finding-kind', kind), place,
      h('span.aside.origin', finding.source, ' · ', finding.id)),
    h('p.words', sentence(finding.text)),
    finding.evidence && !repeats && h('p.aside', 'Evidence: ', h('bdi', finding.evidence)),
    finding.cleared && settled('Cleared', finding.cleared),
    clearable(finding) && !view.sent && clearanceBox(view, finding.id, 'Clear', where));
}
