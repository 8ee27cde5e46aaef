// showProse returns the element for Markdown that Go has rendered. It copies only the tags that Markdown makes.
function showProse(html) {
  const copy = node => {
    if (node instanceof Text) return node.data;
    const known = /^(p|h[1-6]|ul|ol|li|em|strong|code|pre|blockquote|hr|br)$/.test(node.localName);
    return h(known ? node.localName : 'span', {start: node.getAttribute?.('start') ?? undefined},
      [...node.childNodes].map(copy));
  };
  const prose = h('div.prose', [...new DOMParser().parseFromString(html, 'text/html').body.childNodes].map(copy));
  prose.querySelectorAll('p').forEach(makeTable);
  prose.querySelectorAll('li').forEach(makeTask);
  return prose;
}

// makeTable replaces a paragraph that is a table, which plain CommonMark lacks.
function makeTable(p) {
  if (!/^\|.*\n\|[-|: ]+(\n|$)/.test(p.textContent)) return;
  const rows = [[[]]];
  for (const node of [...p.childNodes]) {
    for (const piece of node instanceof Text ? node.data.split(/([|\n])/) : [node]) {
      if (piece === '\n') rows.push([[]]);
      else if (piece === '|') rows.at(-1).push([]);
      else if (piece) rows.at(-1).at(-1).push(piece);
    }
  }
  rows.splice(1, 1);
  const row = (cells, i) => h('tr', cells.filter(cell => cell.length).map(cell => h(i ? 'td' : 'th', cell)));
  p.replaceWith(h('table', rows.map(row)));
}

// makeTask gives a box to a list item that begins with [ ] or [x].
function makeTask(li) {
  const text = (li.querySelector(':scope > p') ?? li).firstChild;
  const box = text instanceof Text && /^\[([ x])\] /.exec(text.data);
  if (!box) return;
  text.data = text.data.slice(4);
  text.before(h('input', {type: 'checkbox', 'aria-label': 'Done', disabled: ''}, box[1] === 'x' && {checked: ''}));
  li.classList.add('task');
}
