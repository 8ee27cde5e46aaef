// The lines of a file. A row holds one .line, or two side by side, and is followed by what is said about them.

const rowsInBlock = 60, contextStep = 20;

const markWords = {
  uncovered: {sign: '○', one: 'no test runs this', many: 'no test runs lines'},
  untested: {sign: '◇', one: 'no test fails without this', many: 'no test fails without lines'},
  finding: {sign: '▲'},
};

// drawRun returns a run's rows in blocks, which the browser lays out only as they come near.
function drawRun(pane, run) {
  const tokensOf = colour(pane.language, run), blocks = [];
  const groups = pane.split ? sideBySide(run) : run.map(line => [line]);
  const changed = lines => lines?.some(line => line?.op);
  for (const [i, lines] of groups.entries()) {
    if (i % rowsInBlock === 0) {
      blocks.push(h('div.block'));
      blocks.at(-1).style.setProperty('--rows', Math.min(rowsInBlock, groups.length - i));
    }
    const cells = lines.map((line, column) => line ? drawLine(pane, line, tokensOf.get(line), column) : h('div.void'));
    const row = h(changed(lines) && !changed(groups[i - 1]) ? 'div.pair.first-changed' : 'div.pair', cells);
    blocks.at(-1).append(row, ...[...new Set(lines)].flatMap(line => line ? notesAt(pane, line) : []));
  }
  return blocks;
}

function drawLine(pane, line, tokens, column) {
  const marks = line.new && (column || !pane.split) ? pane.marksAt(line.new) : [];
  const sides = pane.split ? [column ? 'new' : 'old'] : ['old', 'new'];
  const key = `line ${column && !line.op ? 'right ' : ''}${line.old ?? ''} ${line.new ?? ''} ${pane.file.path}`;
  const cell = h('div.line', {tabindex: -1, 'data-key': key},
    // The numbers and signs are drawn by the style, so that copying and finding see only the code.
    sides.map(side => h('span.number', {'data-n': line[side]})),
    h('span.margin', marks[0] && {'data-sign': markWords[marks[0].kind].sign}),
    h('span.source', marks.map(mark => markLabel(mark, line)), codeOf(line, tokens),
      line.unterminated && h('span.unterminated', 'no line feed at the end')));
  if (line.op) cell.classList.add(line.op === '+' ? 'added' : 'removed');
  if (marks.length) cell.classList.add('marked', marks[0].kind);
  if (pane.canComment(line)) cell.classList.add('placeable');
  hang(cell.lastChild, textOf(line));
  cell.line = line;
  pane.cells.set(line, cell);
  return cell;
}

// hang indents what wraps of a long line past its first word, by whole tab stops so that its tabs stay true.
function hang(source, text) {
  if (text.length < 30) return;
  const indent = /^[ \t]*/.exec(text)[0].replaceAll('\t', '    ').length;
  source.style.setProperty('--stops', Math.floor(indent / 4) + 1);
}

// markLabel says in words, at the first line of a mark, what the margin shows.
function markLabel(mark, line) {
  const words = markWords[mark.kind];
  if (!words.one || line.new !== mark.first) return null;
  const label = mark.last > mark.first ? `${words.many} ${mark.first}–${mark.last}` : words.one;
  return h('span.mark-label', {'data-words': label});
}

// notesAt returns the findings and comments that belong under a line.
function notesAt(pane, line) {
  const {view} = pane;
  const notes = line.new ? pane.notes.filter(note => note.line === line.new).map(note => note.draw()) : [];
  if (pane.canComment(line) && (view.draft.comments.size || view.editing.size)) {
    const place = placeOf(pane.file, line);
    const typing = view.editing.has('comment ' + placeKey(place));
    if (typing || view.draft.commentAt(place)) notes.push(pane.commentBox(line));
  }
  return notes.map(note => underLine(line, note));
}

const underLine = (line, note) => h(line.new ? 'div.under' : 'div.under.of-old', note);

function drawGap(pane, gap) {
  const size = gap.last - gap.first + 1, atEnd = gap.last === pane.excerpt.length, key = `gap ${pane.file.path} `;
  const heading = gap.heading && h('span.gap-heading', gap.heading);
  if (!pane.canExpand) return h('div.gap', h('span.gap-size', count(size, 'unchanged line')), heading);
  const offer = (name, first, last, label, ...text) =>
    button('plain', key + name, () => pane.expand([[first, last]]), {'aria-label': label}, text);
  const long = size > contextStep + 5;
  return h('div.gap',
    long && gap.index > 0 && offer('down ' + gap.last, gap.first, gap.first + contextStep - 1,
      `Show the next ${contextStep} lines`, `↓ ${contextStep}`),
    long && !atEnd && offer('up ' + gap.first, gap.last - contextStep + 1, gap.last,
      `Show the ${contextStep} lines before the next change`, `↑ ${contextStep}`),
    offer('all ' + gap.first, gap.first, gap.last, undefined, `Show ${count(size, 'unchanged line')}`),
    heading);
}
