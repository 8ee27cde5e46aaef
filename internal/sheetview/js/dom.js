// Everything is built from text nodes, so nothing that a person or an agent wrote can become markup.

// h builds an element: h('button.plain', {title, click}, 'text', child). A part that is false or missing is left out.
function h(selector, ...parts) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(' ').trim();
  return put(node, parts);
}

function put(node, parts) {
  for (const part of parts) {
    if (!part) continue;
    if (typeof part === 'string') node.append(...visible(part));
    else if (part instanceof Node) node.append(part);
    else if (Array.isArray(part)) put(node, part);
    else for (const [key, value] of Object.entries(part)) {
      if (typeof value === 'function') node.addEventListener(key, value);
      else if (value !== undefined) node.setAttribute(key, value);
    }
  }
  return node;
}

// fill replaces what a box holds, with parts as h takes them. The keyboard stays on what has the same data-key.
function fill(box, ...parts) {
  const focused = box.contains(document.activeElement) ? document.activeElement : null;
  box.replaceChildren();
  put(box, parts);
  if (focused) refocus(box, focused);
}

function refocus(box, old) {
  const twin = old.dataset.key && box.querySelector(`[data-key="${CSS.escape(old.dataset.key)}"]`);
  twin?.focus({preventScroll: true});
  if (twin instanceof HTMLTextAreaElement) twin.setSelectionRange(old.selectionStart, old.selectionEnd);
}

// Prose may use line feeds, tabs, and the joiners that emoji and Persian need. A file's name may use none of them.
const hiddenInProse = /((?![\n\t\u200c\u200d]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;
const hiddenInName = /([\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;

const standIn = char => `<U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}>`;
const escaped = text => h('span.escape', {title: 'A stand-in for what cannot be shown as it is'}, text);

// visible returns text as parts, with a stand-in for each character that cannot be seen or that reorders others.
function visible(text, hidden = hiddenInProse) {
  if (!hidden.test(text)) return [text];
  return text.split(hidden).map((piece, i) => i % 2 ? escaped(standIn(piece)) : piece);
}

// spelled is visible for a label or a tooltip, which can hold no element.
const spelled = text => text.split(hiddenInName).map((piece, i) => i % 2 ? standIn(piece) : piece).join('');

// pathName sets each part of a path apart, so that one in a right-to-left script keeps its place.
function pathName(path) {
  const parts = path.split('/').map(part => h('bdi', visible(part, hiddenInName)));
  const base = parts.pop();
  return h('span.path', h('span.folder', parts.map(part => [part, '/'])), h('span.base', base));
}

const placeName = ({path, line, side}) => [pathName(path), line && `:${line}`, side === 'before' && ' (removed)'];

// sentence shows plain text in which `this` is code.
const sentence = (text = '') => text.split(/`([^`\n]+)`/).map((piece, i) => i % 2 ? h('code', piece) : piece);
const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;
const when = time => new Date(time).toLocaleString('en', {dateStyle: 'medium', timeStyle: 'short'});

const pill = (tone, ...text) => h('span.pill.is-' + tone, text);
const glyph = (tone, sign) => h('span.glyph.is-' + tone, {'aria-hidden': 'true', 'data-sign': sign});
const button = (style, key, click, ...parts) => h('button.' + style, {type: 'button', 'data-key': key, click}, parts);

const tally = ({added, removed}) => h('span.tally',
  added > 0 && h('span.is-good', '+' + added.toLocaleString('en')),
  removed > 0 && h('span.is-bad', '−' + removed.toLocaleString('en')));

// disclosure is a <details> that stays as the person left it when the sheet is drawn again.
function disclosure(view, key, openAtFirst, summary, ...body) {
  const details = h('details', h('summary', {'data-key': key}, summary), body);
  details.open = view.opened.get(key) ?? openAtFirst;
  details.addEventListener('toggle', () => view.opened.set(key, details.open));
  return details;
}
