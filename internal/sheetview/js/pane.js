// Pane is one file of the change. Its head is drawn at once, and its lines when they are needed or there is time.
class Pane {
  constructor(view, file) {
    const whole = view.wholeFiles.get(file.path);
    Object.assign(this, {view, file, language: languageOf(file.path), cells: new Map(), drawn: false});
    // Since the last decision a file may have left the change. Then no line of it is a line of the change.
    this.inChange = whole !== undefined && whole.new === file.new;
    this.canExpand = Boolean(view.host.lines && file.new && file.new_mode !== '160000');
    this.split = view.split && file.removed + file.added > 0 && Boolean(file.old && file.new);
    this.marks = file.marks ?? (this.inChange && whole.marks || []);
    this.notes = notesOn(view, file.path);
    if (!view.excerpts.has(file)) view.excerpts.set(file, new Excerpt(file));
    this.excerpt = view.excerpts.get(file);

    this.toggle = button('pane-name', 'file ' + file.path, () => this.setOpen(!this.open), pathName(file.path));
    this.box = h('input', {type: 'checkbox', 'data-key': 'read ' + file.path, change: () => this.setRead(!this.read)});
    this.body = h('div.pane-body');
    this.node = h(this.split ? 'div.pane.split' : 'div.pane', this.head(), this.body);
    this.node.pane = this;
    this.box.checked = this.read;
    this.setOpen(view.opened.get(this.key) ?? (!file.folded && !this.read), false);
  }

  get key() {
    return `file ${this.file.new} ${this.file.path}`;
  }

  get read() {
    return this.view.memory.hasRead(this.view.data.loop, this.file);
  }

  head() {
    const {file} = this, name = spelled(file.path);
    this.box.setAttribute('aria-label', 'Read: ' + name);
    return h('div.pane-head', h('h4', this.toggle),
      h('span.pane-facts', fileFacts(file), file.why && pill('warn', file.why),
        file.folded && pill('quiet', file.folded)),
      tally(file),
      this.canComment() && button('plain', 'comment on ' + file.path, () => this.comment(),
        {'aria-label': 'Comment on ' + name}, 'Comment'),
      h('label.read-box', this.box, 'Read'));
  }

  setOpen(open, byPerson = true) {
    this.open = open;
    this.toggle.setAttribute('aria-expanded', open);
    this.body.hidden = !open;
    if (!byPerson) return this.body.style.setProperty('--rows', this.excerpt.lines.length + this.excerpt.headings.size);
    this.view.opened.set(this.key, open);
    if (open) this.ensure();
    // The head may have been stuck to the top, far below where the file begins.
    else this.node.scrollIntoView({block: 'nearest'});
  }

  setRead(read) {
    this.view.memory.setRead(this.view.data.loop, this.file, read);
    this.box.checked = read;
    this.setOpen(!read);
    this.view.refresh();
  }

  ensure() {
    if (this.open && !this.drawn) this.draw();
  }

  draw() {
    this.drawn = true;
    this.cells.clear();
    const rows = this.excerpt.parts().map(part => part.run ? drawRun(this, part.run) : drawGap(this, part));
    const widest = this.excerpt.lines.reduce((most, line) => Math.max(most, line.old ?? 0, line.new ?? 0), 99);
    this.body.style.setProperty('--digits', String(widest).length);
    this.body.classList.add('drawn');
    fill(this.body, h('div.pane-notes', this.strayNotes()),
      rows.length ? rows : h('p.nothing', whyNoLines(this.view, this.file)));
  }

  // strayNotes returns what is said about the whole file, or about lines that are not shown.
  strayNotes() {
    const {view, file} = this;
    const comments = view.draft.commentsOn(file).filter(comment => comment.line && !this.lineAt(comment));
    return [
      this.marks.filter(mark => !mark.first && mark.kind !== 'finding').map(mark =>
        h('p.aside', `${markWords[mark.kind].sign} ${markWords[mark.kind].one} file`)),
      this.notes.filter(note => !this.lineAt(note)).map(note => note.draw(true)),
      comments.map(comment => commentBox(view, comment, () => this.toggle)),
      this.commentBox(),
    ];
  }

  lineAt({line, side}) {
    if (!line) return undefined;
    if (side !== 'before') return this.excerpt.lines.find(known => known.new === line);
    return this.view.since ? undefined : this.excerpt.lines.find(known => known.old === line && !known.new);
  }

  marksAt(number) {
    return this.marks.filter(mark => mark.first <= number && number <= (mark.last ?? mark.first));
  }

  // A line that was removed since the last decision was never a line of the target, so it has no number to go by.
  canComment(line) {
    return this.inChange && !this.view.sent && (!line || line.new !== undefined || !this.view.since);
  }

  commentBox(line) {
    return commentBox(this.view, placeOf(this.file, line), () => this.cells.get(line) ?? this.toggle);
  }

  // comment starts or edits the comment on a line, or with no line the one on the file.
  comment(line) {
    if (this.view.sent) return this.view.say('Your answer has been sent.');
    if (!this.inChange) return this.view.say('This file is no longer part of the change. Speak of it in your reason.');
    if (!this.canComment(line)) {
      const {lines} = this.excerpt;
      line = lines.slice(lines.indexOf(line)).find(later => later.new) ?? lines.findLast(earlier => earlier.new);
      this.view.say(`That line is gone, so the comment goes on ${line ? 'line ' + line.new : 'the file'}.`);
    }
    this.setOpen(true);
    const key = CSS.escape('comment ' + placeKey(placeOf(this.file, line)));
    let box = this.body.querySelector(`[data-remark="${key}"]`);
    if (!box) {
      let last = this.cells.get(line).parentNode;
      while (last.nextSibling?.matches('.under')) last = last.nextSibling;
      box = this.commentBox(line);
      last.after(underLine(line, box));
    }
    box.edit();
  }

  // expand shows more context, given as [first, last] ranges.
  async expand(ranges) {
    const {view, file} = this;
    try {
      for (const [first, last] of ranges) this.excerpt.add(first, last, await view.host.lines(file, first, last) ?? []);
    } catch (error) {
      view.say(`Could not get more of ${file.path}: ${error.message}`);
    }
    const hadKeyboard = this.body.contains(document.activeElement), anchor = document.activeElement.line;
    const top = document.activeElement.getBoundingClientRect().top;
    this.draw();
    if (hadKeyboard && anchor) holdAt(this.cells.get(anchor), top);
    // The button that was pressed is gone with its gap.
    if (hadKeyboard && !this.body.contains(document.activeElement)) {
      (this.cells.get(this.lineAt({line: ranges[0][0]})) ?? this.toggle).focus({preventScroll: true});
    }
  }

  // widen shows more on both sides of the run that a line is in, or of every run.
  widen(line) {
    if (!this.canExpand) return this.view.say(this.view.host.lines ? 'There is no more of this file.' :
      `This page has no more of the file. ${this.view.host.program} signoff --web has.`);
    this.setOpen(true);
    const parts = this.excerpt.parts(), ranges = [];
    const wanted = part => part?.run && (!line || part.run.includes(line));
    for (const [i, {run, first, last}] of parts.entries()) {
      if (run) continue;
      const down = wanted(parts[i - 1]) ? Math.min(last, first + contextStep - 1) : first - 1;
      if (down >= first) ranges.push([first, down]);
      if (wanted(parts[i + 1]) && down < last) ranges.push([Math.max(down + 1, last - contextStep + 1), last]);
    }
    return ranges.length ? this.expand(ranges) : this.view.say('There is no more of this file.');
  }

  // reveal puts the keyboard on a line, fetching it if need be, or else on the file.
  async reveal(place = {}) {
    this.setOpen(true);
    const gap = !place.side && this.excerpt.gaps().find(gap => gap.first <= place.line && place.line <= gap.last);
    if (gap && this.canExpand) {
      await this.expand([[Math.max(gap.first, place.line - 3), Math.min(gap.last, place.line + 3)]]);
    }
    const cell = this.cells.get(this.lineAt(place));
    if (cell) moveTo(cell, 'center');
    else this.enter();
  }

  enter() {
    this.ensure();
    this.toggle.focus({preventScroll: true});
    this.node.scrollIntoView({block: 'start'});
  }
}

function fileFacts(file) {
  const kinds = {120000: 'symbolic link', 160000: 'submodule', 100755: 'executable'};
  const was = kinds[file.old_mode], is = kinds[file.new_mode];
  return [
    !file.old && pill('good', 'new'),
    !file.new && pill('bad', 'deleted'),
    file.old_path && h('span.aside', 'was ', pathName(file.old_path)),
    file.new && is !== was && pill('warn', is ? (file.old ? 'now ' : '') + is : 'no longer ' + was),
    file.invisible && !file.why && pill('bad', 'invisible characters'),
    is && is === was && file.new_mode !== '100755' && pill('quiet', is),
  ];
}

function whyNoLines({host, data}, file) {
  if (file.omitted === 'binary') return 'This is a binary file, so its content is not shown.';
  const command = h('code', `${host.program} diff --loop ${quote(data.loop)}`);
  if (file.omitted) return ['This is too large to show here. See ', command, '.'];
  return file.old && file.new ? 'Its content is the same.' : 'The file is empty.';
}

// notesOn returns the findings and last time's comments on a file, each with its line today and a way to draw it.
function notesOn(view, path) {
  const at = (line, stray) => stray && line && h('span.aside', `at line ${line}`);
  const findings = view.data.findings.filter(finding => finding.path === path).map(finding =>
    ({line: finding.line, draw: stray => findingCard(view, finding, 'line', at(finding.line, stray))}));
  const comments = (view.data.earlier?.comments ?? []).filter(comment => comment.now?.path === path).map(comment => ({
    line: comment.now.line,
    draw: stray => earlierCard(comment, ['Last time', at(comment.now.line, stray)], comment.changed || stray),
  }));
  return [...findings, ...comments];
}
