// View is one sheet on the page, and all that the person has done to it. Drawing it again loses none of that.
class View {
  opened = new Map(); // what has been unfolded or folded, by key
  editing = new Set(); // the remarks that are being typed, by name
  excerpts = new WeakMap(); // each file's Excerpt
  sent = ''; // what the host said once it had the answer
  listening = new AbortController();

  constructor(container, host) {
    this.host = host;
    this.memory = new Memory(host);
    this.bar = h('div.sheet-bar');
    this.body = h('div.sheet-body');
    this.status = h('div.toast', {role: 'status'});
    this.root = h('div.sheet', this.bar, this.body, this.status, {click: clickLine, pointerdown: selectOneSide});
    container.replaceChildren(this.root);

    const {signal} = this.listening;
    document.addEventListener('keydown', event => pressKey(this, event), {signal});
    document.addEventListener('scroll', event => this.scrolled(event), {signal, capture: true, passive: true});
    this.resizing = new ResizeObserver(() =>
      this.narrow === this.isNarrow() || requestAnimationFrame(() => this.draw()));
    this.resizing.observe(this.root);
  }

  destroy() {
    this.listening.abort();
    this.resizing.disconnect();
    clearTimeout(this.drawing);
    this.root.remove();
  }

  update(data) {
    const json = JSON.stringify(data), before = this.data;
    if (json === this.json) return;
    this.json = json;
    this.data = {...data, files: data.files ?? [], gates: data.gates ?? [], findings: data.findings ?? []};
    this.wholeFiles = new Map(this.data.files.map(file => [file.path, file]));
    this.hasSince = Boolean(data.earlier && !data.earlier.unknown &&
      (data.files?.length || data.earlier.since?.length));
    // Whoever opens what is accepted as it stands has come for the code.
    const acceptedAsItIs = data.earlier?.decision === 'accept' && !data.earlier.since?.length;
    this.since = this.hasSince && (before?.earlier ? this.since : !acceptedAsItIs);
    // A host that keeps no draft leaves that to the browser.
    const resumed = before?.loop === data.loop ? this.draft.answer() :
      this.host.draft ?? (this.host.save ? null : recall('draft.' + data.loop));
    this.draft = new Draft(this.data, resumed && withoutSigned(resumed, this.data), () => this.save());
    if (before?.content !== data.content) this.sent = '';
    this.draw();
  }

  save() {
    const answer = this.draft.answer();
    if (this.host.save) this.host.save(answer);
    else remember('draft.' + this.data.loop, answer);
    this.refresh();
  }

  // isNarrow agrees with the style's query.
  isNarrow() {
    return (this.root.clientWidth || innerWidth) < 860;
  }

  // draw draws everything, and keeps the person's place: the keyboard's, or else the file in sight.
  draw() {
    const focused = this.body.contains(document.activeElement) ? document.activeElement : null;
    const mark = this.panes && (focused && inSight(this, focused) ? focused : this.landmark());
    const top = mark?.getBoundingClientRect().top, path = mark?.closest('.pane')?.pane.file.path;
    this.narrow = this.isNarrow();
    this.split = this.memory.layout === 'split' && !this.narrow;
    this.panes = (this.since ? this.data.earlier.since ?? [] : this.data.files).map(file => new Pane(this, file));
    this.list = new FileList(this);
    this.decision = new Decision(this);
    this.body.classList.toggle('with-list', this.panes.length > 0);
    this.body.replaceChildren();
    fill(this.body, h('div.overview', drawOverview(this)), this.panes.length > 0 && this.list.node,
      h('div.reading', drawFiles(this), this.decision.node));
    this.refresh();

    const pane = this.panes.find(pane => pane.file.path === path);
    pane?.ensure();
    if (focused) refocus(this.body, focused);
    const twin = focused?.line && pane?.cells.get(pane.lineAt({line: focused.line.new}) ?? focused.line);
    if (pane && focused && !this.body.contains(document.activeElement)) {
      (twin || pane.toggle).focus({preventScroll: true});
    }
    if (mark === focused && this.body.contains(document.activeElement)) holdAt(document.activeElement, top);
    else if (pane) pane.node.scrollIntoView({block: 'start'});
    this.drawInSight();
    this.drawTheRest();
  }

  landmark() {
    const pane = paneInSight(this);
    return pane && pane.node.getBoundingClientRect().top < belowBar(this) + 24 ? pane.node : undefined;
  }

  // refresh draws what follows from the draft and from the files read.
  refresh() {
    fill(this.bar, drawBar(this));
    this.list.refresh();
    this.decision.refresh();
  }

  scrolled({target}) {
    if (target.contains(this.root)) this.drawInSight();
  }

  drawInSight() {
    const first = paneInSight(this), from = this.panes.indexOf(first);
    const near = this.panes.slice(from, from + 40).filter(pane =>
      pane.node.getBoundingClientRect().top < 2 * innerHeight);
    const titleInSight = inSight(this, this.body.querySelector('h2'));
    this.bar.classList.toggle('at-top', titleInSight || !this.root.checkVisibility());
    this.list.point(first);
    for (const pane of near) pane.ensure();
  }

  // drawTheRest draws every open file a few at a time, so that the browser's find can see them all.
  drawTheRest() {
    clearTimeout(this.drawing);
    const waiting = this.panes.filter(pane => pane.open && !pane.drawn);
    if (!waiting.length) return;
    this.drawing = setTimeout(() => {
      for (const until = performance.now() + 15; waiting.length && performance.now() < until;) waiting.shift().ensure();
      this.drawTheRest();
    }, 20);
  }

  setSince(since) {
    if (!this.hasSince) return this.say('There is no earlier decision to compare with.');
    this.since = since;
    this.draw();
    this.say(since ? 'Showing what changed since the last decision.' : 'Showing the whole change.');
  }

  setLayout(layout) {
    if (this.narrow) return this.say('The window is too narrow for two sides.');
    this.memory.setLayout(layout);
    this.draw();
  }

  // reveal goes to a place, in the whole change if what is shown does not have it.
  reveal(place) {
    const find = () => this.panes.find(pane => isIn(pane.file, place));
    let pane = find();
    const shown = pane && (!place.line || pane.lineAt(place) || pane.canExpand && !place.side);
    if (this.since && !shown && this.data.files.some(file => isIn(file, place))) {
      this.setSince(false);
      pane = find();
    }
    if (pane) pane.reveal(place);
    else this.say(`The change does not touch ${place.path}.`);
  }

  // say shows a passing message, or only reads it out if it is on the page already.
  say(text, onPage = false) {
    fill(this.status, h(onPage ? 'span.unseen' : 'span.toast-text', text));
    clearTimeout(this.saying);
    this.saying = setTimeout(() => fill(this.status), 4000);
  }
}

function clickLine({target}) {
  const cell = target.closest('.number, .margin')?.parentNode;
  cell?.closest('.pane').pane.comment(cell.line);
}

// selectOneSide keeps a selection to the side on which it begins.
function selectOneSide({target}) {
  const cell = target.closest('.split .line');
  if (cell) cell.closest('.pane').dataset.selecting = cell.previousSibling ? 'new' : 'old';
}
