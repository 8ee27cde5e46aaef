// Everything is built from text nodes, so nothing that a person or an agent wrote can become markup.

// h builds an element: h('button.quiet', {title, click}, 'text', child). A part that is false or missing is left out.
function h(selector, ...parts) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(' ');
  for (const part of parts.flat(Infinity)) {
    if (!part) continue;
    if (part instanceof Node || typeof part === 'string') node.append(part);
    else for (const [key, value] of Object.entries(part)) {
      if (typeof value === 'function') node.addEventListener(key, value);
      else if (value !== undefined) node.setAttribute(key, value);
    }
  }
  return node;
}

// fill replaces what a box holds, with parts as h takes them.
const fill = (box, ...parts) => box.replaceChildren(...parts.flat(Infinity).filter(Boolean));
