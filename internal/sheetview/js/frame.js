// What stays in sight while the code scrolls: the bar, and the list of files.

function choice(label, options) {
  return h('div.choice', {role: 'group', 'aria-label': label}, options.map(([text, chosen, choose]) =>
    button('plain', 'choose ' + text, choose, {'aria-pressed': chosen}, text)));
}

function drawBar(view) {
  const {data, panes} = view, read = panes.filter(pane => pane.read).length, comments = view.draft.comments.size;
  return [
    button('plain.bar-title', 'top', () => goToPart(view, 'title'), data.title || data.loop),
    view.hasSince && choice('What to show', [
      ['Since last decision', view.since, () => view.setSince(true)],
      ['Whole change', !view.since, () => view.setSince(false)]]),
    !view.narrow && data.files.length > 0 && choice('Layout', [
      ['Unified', !view.split, () => view.setLayout('unified')],
      ['Side by side', view.split, () => view.setLayout('split')]]),
    panes.length > 0 && button('plain.progress', 'progress', () => goToFiles(view),
      h('progress', {max: panes.length, value: read, 'aria-hidden': 'true'}), `${read} of ${panes.length} read`),
    button('plain.round', 'theme', () => view.memory.toggleTheme(),
      {'aria-label': 'Switch between light and dark', title: 'Light or dark (t)'}, h('span.half-moon')),
    button('plain.round.for-keys', 'help', () => showHelp(view), {'aria-label': 'Keys', title: 'Keys (?)'}, '?'),
    button('strong', 'decide', () => goToDecision(view), 'Decide',
      comments > 0 && h('span.bubble', count(comments, 'comment'))),
  ];
}

// FileList lists the files in reading order. It is one stop for Tab, and the arrow keys move within it.
class FileList {
  constructor(view) {
    this.view = view;
    this.entries = new Map(view.panes.map(pane => [pane, this.entry(pane)]));
    const list = h('ol', {keydown: event => this.arrow(event)},
      [...this.entries.values()].map(entry => h('li', entry)));
    const title = [count(view.panes.length, 'file'), ' ',
      h('span.aside', view.since ? 'changed since' : 'in reading order')];
    const details = disclosure(view, view.narrow ? 'short list' : 'list', !view.narrow, title, list);
    const hints = [['n', 'next change'], ['c', 'comment'], ['r', 'read, and next file'], ['?', 'all keys']];
    this.node = h('nav.file-list', {'aria-label': 'Files of the change'}, details,
      h('p.aside.hints', hints.map(([key, meaning]) => h('span', h('kbd', key), meaning))));
    this.point(view.panes[0]);
  }

  entry(pane) {
    const {file} = pane, about = file.why || file.folded;
    return button('plain.entry', 'entry ' + file.path, () => pane.reveal(), {tabindex: -1, title: spelled(file.path)},
      h('span.tick'), pathName(file.path), tally(file),
      h('span.entry-about', about && h(file.why ? 'span.is-warn' : 'span', about), h('span.entry-comments')));
  }

  refresh() {
    for (const [pane, entry] of this.entries) {
      const comments = this.view.draft.commentsOn(pane.file).length, slot = entry.querySelector('.entry-comments');
      const text = comments ? count(comments, 'comment') : '';
      entry.classList.toggle('is-read', pane.read);
      if (slot.textContent !== text) slot.textContent = text;
    }
  }

  // point marks the file that is being read, and keeps it in sight without scrolling the page.
  point(pane) {
    const entry = this.entries.get(pane);
    if (!entry || entry === this.current) return;
    this.current?.removeAttribute('aria-current');
    this.current?.setAttribute('tabindex', -1);
    this.current = put(entry, [{'aria-current': 'true', tabindex: 0}]);
    if (!entry.isConnected) return;
    const box = this.node.getBoundingClientRect(), at = entry.getBoundingClientRect();
    if (at.top < box.top || at.bottom > box.bottom) this.node.scrollTop += at.top - box.top - box.height / 2;
  }

  arrow(event) {
    const way = {ArrowDown: 'nextElementSibling', ArrowUp: 'previousElementSibling'}[event.key];
    if (!way) return;
    event.preventDefault();
    event.target.parentNode[way]?.firstChild.focus();
  }
}

// drawFiles returns the files, under a heading that says which of them these are.
function drawFiles(view) {
  const {data, panes} = view, whole = button('link', 'whole', () => view.setSince(false), 'Show the whole change');
  const aside = [count(panes.length, 'file'), ' ', tally(sumOf(panes.map(pane => pane.file)))];
  if (!view.since) {
    return panes.length > 0 && part('files', 'The change', aside,
      data.earlier?.unknown &&
        notice('warn', 'What changed since the last decision is not known: ', data.earlier.unknown),
      panes.map(pane => pane.node));
  }
  const same = data.files.filter(file => !panes.some(pane => pane.file.path === file.path)).length;
  return part('files', 'Since the last decision', panes.length > 0 && aside, panes.map(pane => pane.node),
    h('p.panel.nothing', panes.length ? same > 0 && `${count(same, 'other file')} did not change since. ` :
      'No code has changed since. ', whole));
}
