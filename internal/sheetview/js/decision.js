// Decision is the end of the sheet. It signs nothing: it hands the answer to the host, or spells it as a command.
class Decision {
  static options = [
    ['accept', 'good', 'Accept', 'Sign for exactly this content.'],
    ['iterate-do', 'warn', 'Send back', 'Try again, with your comments.'],
    ['iterate-plan', 'warn', 'Plan again', 'The brief itself has to change.'],
    ['discontinue', 'bad', 'Discontinue', 'End this work for good.'],
  ];

  constructor(view) {
    const {draft, data} = view;
    Object.assign(this, {view, summary: h('div.summary'), action: h('div.action')});
    const option = ([token, tone, name, meaning]) => h('label.option.is-' + tone,
      h('input', {type: 'radio', name: 'decision', value: token, 'data-key': token,
        change: () => draft.set({decision: token})},
        draft.decision === token && {checked: ''}),
      h('b', name), h('span.aside', meaning));
    const reason = editor('reason', 'Your reason. An accept needs none.', draft.reason,
      text => draft.set({reason: text}), () => this.finish(), () => goToPart(view, 'part decision'));
    const questions = data.findings.filter(finding => finding.open && !clearable(finding));
    this.fields = h('fieldset', {'aria-label': 'Your decision'},
      questions.map(finding => h('p.question', sentence(finding.text))),
      h('div.options', Decision.options.map(option)), reason);
    this.undo = button('plain', 'undecide', () => this.undecide(), 'Undo the choice');
    this.node = part('decision', 'Your decision', null,
      h('div.panel.decision', this.fields, this.summary, this.action, this.undo));
  }

  undecide() {
    const chosen = this.fields.querySelector(':checked');
    chosen.checked = false;
    chosen.focus();
    this.view.draft.set({decision: undefined});
  }

  // unsettled returns the findings and red gates that the person has not cleared or waived.
  unsettled() {
    const {data, draft} = this.view;
    return [...data.gates.filter(waivable), ...data.findings.filter(clearable)].filter(({id}) => !draft.clears.has(id));
  }

  // lack says what the answer still needs. The terminal has the last word on an accept.
  lack() {
    const {data, draft, host} = this.view;
    // These are the bounds of a decision's record.
    const long = [...draft.comments.values()].find(comment => new Blob([comment.text]).size > 4096);
    if (long) return `Shorten the comment on ${long.path}. One holds 4 KiB at most.`;
    if (draft.comments.size > 100) return 'Delete some comments. A decision holds 100 at most.';
    if (!draft.decision) return draft.clears.size || host.submit ? '' : 'Choose a decision to get its command.';
    const explained = draft.reason.trim() !== '';
    if (draft.decision === 'discontinue') return explained ? '' : 'Give your reason first.';
    if (draft.decision !== 'accept') return explained || draft.comments.size ? '' : 'Give a reason or a comment first.';
    if (!data.obstacle) return '';
    if (this.unsettled().length) return 'To accept, first clear each open finding and waive each red gate.';
    return draft.clears.size ? '' : 'It cannot be accepted as it stands: ' + data.obstacle;
  }

  refresh() {
    this.fields.disabled = Boolean(this.view.sent || this.sending);
    this.undo.hidden = this.fields.disabled || !this.view.draft.decision;
    fill(this.summary, this.drawSummary());
    fill(this.action, this.view.host.submit ? this.drawSubmit() : this.drawCommand());
  }

  drawSummary() {
    const {view} = this, {draft} = view, unread = view.panes.filter(pane => !pane.read && !pane.file.folded).length;
    const unsettled = draft.decision === 'accept' && view.data.obstacle ? this.unsettled() : [];
    const item = (tone, sign, ...text) => h('li', glyph(tone, sign), h('span', text));
    const settle = id => () => view.root.querySelector(`[data-remark="${CSS.escape('clear ' + id)}"]`).edit();
    const waives = view.data.gates.some(gate => draft.clears.has(gate.id));
    const items = [
      unsettled.map(({id, text}) =>
        item('bad', '!',
          button('link', 'settle ' + id, settle(id), text ? 'Clear the finding ' : 'Waive the gate ', id),
          text && ': ', sentence(text))),
      [...draft.clears].map(([id, reason]) => item('good', '✓', h('code', id), ' is fine: ', h('bdi', reason))),
      [...draft.comments].map(([key, comment]) =>
        item('busy', '“', placeLink(view, 'mine ' + key, comment), ' ', h('bdi', sentence(comment.text)))),
      draft.decision === 'accept' && waives && item('warn', '!', 'What the red gate held up may have to run before ' +
        'an accept. If so, the waiver is signed and the terminal says what is next.'),
      draft.decision === 'accept' && unread > 0 && item('quiet', '–', `${count(unread, 'file')} not marked as read.`),
    ].flat().filter(Boolean);
    return items.length > 0 && h('ul.claims', items);
  }

  drawSubmit() {
    const {sent, draft} = this.view, lack = this.lack();
    if (sent) return h('p.notice.is-good', {tabindex: -1, 'data-key': 'finish'}, sent);
    return [
      this.failure && notice('bad', this.failure),
      h('p.aside', lack && h('b.lack', lack, ' '),
        'This page holds no key and signs nothing. ',
        'Your terminal will show the decision, and sign it for exactly this content.'),
      button(draft.decision ? 'strong' : 'small', 'finish', () => this.finish(),
        {'aria-disabled': Boolean(lack || this.sending)},
        this.sending ? 'Waiting for the terminal…' : draft.decision ? 'Send to the terminal' : 'Decide later'),
    ];
  }

  drawCommand() {
    const {host, data, draft} = this.view, lack = this.lack();
    this.command = lack ? null : h('pre.shell', commandsFor(host.program, data, draft.answer()));
    return [
      this.command,
      h('p.aside', lack && h('b.lack', lack, ' '), 'This page signs nothing. Run the command ',
        draft.comments.size ? 'at the top of your checkout' : 'in your checkout',
          '. It is refused if the content has changed.'),
      button('strong', 'finish', () => this.finish(), {'aria-disabled': Boolean(lack)}, 'Copy the command'),
    ];
  }

  async finish() {
    const {view} = this;
    if (view.sent || this.sending) return;
    if (this.lack()) return view.say(this.lack());
    if (!view.host.submit) return this.copy();
    this.action.querySelector('button').focus();
    [this.sending, this.failure] = [true, ''];
    this.refresh();
    try {
      const reply = await view.host.submit(view.draft.answer());
      view.sent = typeof reply === 'string' && reply || 'Sent. Go back to your terminal to finish.';
    } catch (error) {
      this.failure = 'That did not go through: ' + error.message;
    }
    this.sending = false;
    if (view.sent) view.draw();
    else this.refresh();
    view.say(view.sent || this.failure, true);
  }

  async copy() {
    try {
      await navigator.clipboard.writeText(this.command.textContent);
      this.view.say('Copied. Paste it into your terminal.');
    } catch {
      getSelection().selectAllChildren(this.command);
      this.view.say('The browser would not copy it, so it is selected for you to copy.');
    }
  }
}
