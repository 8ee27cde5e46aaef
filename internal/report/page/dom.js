// Everything on the page is built from text nodes, so no field can become markup.
const $ = id => document.getElementById(id);

// make(null) builds HTML and make(namespace) SVG: build('a.row.good', {href}, child, ...).
const make = namespace => (selector, ...parts) => {
  const [tag, ...classes] = selector.split('.');
  const node = namespace ? document.createElementNS(namespace, tag) : document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(Infinity)) {
    if (part instanceof Node || typeof part === 'string') node.append(part);
    else for (const [key, value] of Object.entries(part || {})) {
      if (typeof value === 'function') node.addEventListener(key, value);
      else node.setAttribute(key, value);
    }
  }
  return node;
};
const h = make(null), svg = make('http://www.w3.org/2000/svg');

const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;
const short = id => id.replace(/^([^/]+)\/change$/, '$1');
const linkTo = id => '#' + id;
const dayFormat = new Intl.DateTimeFormat('en', {month: 'short', day: 'numeric', year: 'numeric', timeZone: 'UTC'});
const day = time => dayFormat.format(new Date(time));

// paged fills a box with the first of many things, and a button for more.
const pageSizes = new Map();
function paged(box, things, size, draw, otherwise) {
  const shown = pageSizes.get(box) ?? size;
  const more = () => {
    pageSizes.set(box, shown + 4 * size);
    paged(box, things, size, draw, otherwise);
    const first = box.children[shown];
    (first.querySelector('a') ?? first).focus();
  };
  box.replaceChildren(...things.slice(0, shown).map(draw));
  if (things.length > shown) box.append(h('button.more', {click: more}, `Show more of the other ${(things.length - shown).toLocaleString('en')}`));
  if (!things.length) box.append(h('p.empty', otherwise));
}

// dress gives a rendered summary the tables and boxes that plain CommonMark lacks.
function dress(prose) {
  for (const p of prose.querySelectorAll('p')) {
    if (!/^\|.*\n\|[-|: ]+(\n|$)/.test(p.textContent)) continue;
    const rows = [[]];
    for (const node of [...p.childNodes]) {
      for (const piece of node instanceof Text ? node.data.split(/([|\n])/) : [node]) {
        if (piece === '\n') rows.push([]);
        else if (piece === '|') rows.at(-1).push([]);
        else if (piece) (rows.at(-1).at(-1) ?? (rows.at(-1)[0] = [])).push(piece);
      }
    }
    rows.splice(1, 1);
    p.replaceWith(h('table', rows.map((cells, i) => h('tr', cells.filter(cell => cell.length).map(cell => h(i ? 'td' : 'th', cell))))));
  }
  for (const li of prose.querySelectorAll('li')) {
    const text = (li.querySelector(':scope > p') ?? li).firstChild, box = text instanceof Text && /^\[([ x])\] /.exec(text.data);
    if (!box) continue;
    text.data = text.data.slice(4);
    text.before(Object.assign(h('input', {type: 'checkbox', 'aria-label': 'Cleared'}), {checked: box[1] === 'x', disabled: true}));
    li.classList.add('task');
  }
  return prose;
}
