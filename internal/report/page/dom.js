// Everything on the page is built from text nodes, so no field can become markup.
const $ = id => document.getElementById(id);

// make(null) builds HTML and make(namespace) SVG: build('a.row.good', {href, onclick}, child, ...).
const make = namespace => (selector, ...parts) => {
  const [tag, ...classes] = selector.split('.');
  const node = namespace ? document.createElementNS(namespace, tag) : document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(Infinity)) {
    if (part instanceof Node || typeof part === 'string') node.append(part);
    else for (const [key, value] of Object.entries(part || {})) {
      if (key === 'onclick') node.onclick = value;
      else node.setAttribute(key, value);
    }
  }
  return node;
};
const h = make(null), svg = make('http://www.w3.org/2000/svg');

// patch makes a box hold the given nodes, by editing the ones that it has. So what has the focus, is
// selected, was opened or was scrolled stays so. A node is known by its tag, and its href or data-key.
function patch(box, ...parts) {
  const keyOf = node => `${node.nodeName} ${node.getAttribute?.('data-key') ?? node.getAttribute?.('href') ?? node.classList?.[0]}`;
  const old = Map.groupBy(box.childNodes, keyOf);
  const wanted = [...h('div', parts).childNodes].map(fresh => {
    const known = old.get(keyOf(fresh))?.shift();
    return known ? patchNode(known, fresh) : fresh;
  });
  for (const gone of [...old.values()].flat()) gone.remove();
  wanted.forEach((node, i) => box.childNodes[i] === node || box.insertBefore(node, box.childNodes[i] ?? null));
}

function patchNode(node, fresh) {
  if (node instanceof Text) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return node;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === 'open' || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  node.onclick = fresh.onclick;
  patch(node, ...fresh.childNodes);
  return node;
}

// keepingFocus redraws. A link that had the focus and has moved, even to another list, gets it back.
function keepingFocus(redraw) {
  const focused = document.activeElement, href = focused.getAttribute('href');
  redraw();
  if (document.activeElement === focused) return;
  const links = [...($('detail').open ? $('detail') : document).querySelectorAll('a[href]')];
  const twin = links.find(link => link.getAttribute('href') === href && link.checkVisibility());
  (focused.isConnected ? focused : twin)?.focus({preventScroll: true});
}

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
  patch(box, things.slice(0, shown).map(draw),
    things.length > shown && h('button.more', {onclick: more}, `Show more (${number(things.length - shown)} left)`),
    !things.length && h('p.empty', otherwise));
}

// labelCells gives each cell the name of its column, which a phone shows in place of the head of the table.
function labelCells(root) {
  for (const table of root.querySelectorAll('table:not(.stacks)')) {
    const [head, ...rows] = table.rows;
    for (const row of rows) [...row.cells].forEach((cell, i) => { cell.dataset.label = head.cells[i]?.textContent.trim() ?? ''; });
    for (const th of head.cells) if (!th.textContent.trim()) th.replaceWith(h('td'));
    table.classList.add('stacks');
  }
  return root;
}

function command(text) {
  const copy = ({target}) => navigator.clipboard.writeText(text).then(
    () => { target.textContent = 'Copied'; }, () => getSelection().selectAllChildren(target.previousSibling));
  return h('div.command', h('code', text), h('button', {onclick: copy}, 'Copy'));
}

// unpack reads what Go's pack wrote.
function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), c => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}
