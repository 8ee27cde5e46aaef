// Each entry has its keys, what they do, and how. Of two keys, the first goes forwards (1) and the second back (-1).
const keyGroups = {
  Move: [
    ['j k', 'Next or previous line', goToLine],
    ['n p', 'Next or previous change', goToChange],
    ['] [', 'Next or previous file', goToFile],
    ['. ,', 'Next or previous finding, comment or untested line', goToNote],
    ['l h', 'New or old side', (view, way) => goToSide(way)],
    ['f', 'The list of files', goToFiles],
    ['g', 'The top', view => goToPart(view, 'title')],
  ],
  Review: [
    ['c', 'Comment on the line or file, or clear the finding', commentAtCursor],
    ['r', 'Mark the file as read, and go to the next', finishFile],
    ['d', 'Decide. Ctrl+Enter finishes', goToDecision],
  ],
  Show: [
    ['e', 'More lines around this change', view => atCursor(view, (pane, node) => pane.widen(node?.line))],
    ['o', 'Open or fold the file', view => atCursor(view, foldOrOpen)],
    ['s', 'Since the last decision, or the whole change', view => view.setSince(!view.since)],
    ['v', 'Unified or side by side', view => view.setLayout(view.split ? 'unified' : 'split')],
    ['t', 'Light or dark', view => view.memory.toggleTheme()],
    ['?', 'These keys', showHelp],
  ],
};

function atCursor(view, act) {
  const {pane, node} = cursorOf(view);
  if (pane && inSight(view, pane.node)) act(pane, node);
  else view.say('Go to a file first, with ].');
}

function foldOrOpen(pane) {
  pane.toggle.focus({preventScroll: true});
  pane.setOpen(!pane.open);
}

function commentAtCursor(view) {
  const here = document.activeElement;
  const remark = here.closest('.remark') ?? here.closest('.finding-card, .gate')?.querySelector('.remark');
  if (remark) remark.edit();
  else atCursor(view, (pane, node) => pane.comment(node?.line));
}

function pressKey(view, event) {
  const {target, key} = event;
  if (event.defaultPrevented || !takesKeys(view, target)) return;
  // AltGr, which some keyboards need for [ and ], comes with Ctrl and Alt.
  const chord = (event.ctrlKey || event.metaKey || event.altKey && /^\w+$/.test(key)) &&
    !event.getModifierState('AltGraph');
  if (chord) {
    if (key === 'Enter' && view.decision.node.contains(target)) view.decision.finish();
    return;
  }
  const onLine = {Enter: 'c', ArrowDown: 'j', ArrowUp: 'k', ArrowLeft: 'h', ArrowRight: 'l'};
  const meant = target.line && !event.shiftKey && onLine[key] || key;
  for (const [keys, , act] of Object.values(keyGroups).flat()) {
    const which = keys.split(' ').indexOf(meant);
    if (which < 0) continue;
    event.preventDefault();
    act(view, which ? -1 : 1);
  }
}

// takesKeys reports whether the sheet can be seen, is under no dialog, and the person is not typing.
function takesKeys(view, target) {
  if (target.matches?.('textarea, select, input:not([type=checkbox], [type=radio])')) return false;
  const covered = [...document.querySelectorAll('dialog:modal')].some(dialog => !dialog.contains(view.root));
  return view.root.checkVisibility() && !view.root.closest('[inert]') && !covered;
}

function showHelp(view) {
  const entry = ([keys, meaning]) => [h('dt', keys.split(' ').map(key => h('kbd', key))), h('dd', meaning)];
  const dialog = h('dialog.help', {'aria-label': 'Keys', close: () => dialog.remove()},
    h('div.help-head', h('h2', 'Keys'), button('small', 'close help', () => dialog.close(), 'Close')),
    Object.entries(keyGroups).map(([title, entries]) => [h('h3', title), h('dl', entries.map(entry))]),
    h('h3', 'In the margin'),
    h('dl', [['▲', 'A finding'], ['○', 'No test runs the line'], ['◇', 'No test fails if the line is undone']]
      .map(([sign, meaning]) => [h('dt', sign), h('dd', meaning)])),
    h('p.aside', 'Click a line’s number to comment on it. The browser’s own find searches every file that is open.'));
  view.root.append(dialog);
  dialog.showModal();
}
