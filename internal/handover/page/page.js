// The host of the sheet. It keeps what is typed, hands the answer over, and follows what the terminal makes of it.
const $ = id => document.getElementById(id);
const get = async path => (await server.ask(path)).json();

// shown is the sheet's data, and view is what draws it. state is the terminal's, as session.go describes it.
let shown, view, state;
// handed settles the promise of an answer that this tab has handed over.
let handed;

function send(method, path, value) {
  const body = JSON.stringify(value);
  // A request that is kept alive outlasts its tab. Browsers allow those 64 KiB in all.
  return server.ask(path, {method, body, keepalive: body.length < 10_000});
}

// saver writes one value at a time, so that an older one never lands on a newer one.
function saver(path) {
  let waiting, running, failed = false;
  async function run() {
    while (waiting) {
      const value = waiting;
      waiting = undefined;
      const error = await send('PUT', path, value).then(() => null, error => error);
      if (error || failed) $('trouble').textContent = error ? `Your latest change was not saved. ${error.message}` : '';
      failed = Boolean(error);
    }
    running = undefined;
  }
  return {
    save(value) {
      waiting = value;
      running ??= run();
    },
    settled: () => running,
    unsaved: () => Boolean(waiting) || failed,
  };
}
const drafts = saver('draft.json'), settings = saver('memory.json');

// load draws the sheet that the terminal is at, with what was typed about it.
async function load() {
  await drafts.settled();
  const {program, sheet, draft, memory} = await get('sheet.json'), loop = sheet.loop;
  if (shown?.loop === loop && shown.content === sheet.content) return view.update(shown = sheet);
  view?.destroy();
  shown = sheet;
  document.title = `${sheet.title || loop} · ${program} signoff`;
  view = showSheet($('sheet'), sheet, {
    program, draft, memory,
    keep: settings.save,
    lines: async (file, first, last) => await get('lines.json?' + new URLSearchParams({blob: file.new, first, last})) ?? [],
    save(answer) {
      if (state?.phase === 'reading') drafts.save({loop, answer});
    },
    async submit(answer) {
      await drafts.settled();
      return new Promise((resolve, reject) => {
        handed = {resolve, reject};
        send('POST', 'answer.json', {loop, answer}).catch(error => settle('reject', error));
      });
    },
  });
  scrollTo(0, 0);
}

function settle(how, value) {
  handed?.[how](value);
  handed = undefined;
}

// notice covers the sheet. Only one with a button can be dismissed, and then is called when it has been.
let dismissal;
function notice({tone = '', title, text, hint = '', button = '', then = () => {}}) {
  const dialog = $('notice');
  dialog.className = tone;
  for (const [part, words] of Object.entries({title, text, hint, button})) $('notice-' + part).textContent = words;
  $('notice-button').hidden = !button;
  dialog.setAttribute('closedby', button ? 'closerequest' : 'none');
  dismissal = button && then;
  if (!dialog.open) dialog.showModal();
  if (button) $('notice-button').focus();
}

function dismiss() {
  dismissal = () => {};
  $('notice').close();
}

const titles = {signed: 'Signed', postponed: 'Left for later', declined: 'Not signed', changed: 'The content has changed', failed: 'Not signed', stopped: 'Stopped'};
const complain = error => { $('trouble').textContent = error.message; };

// react shows the state. first is set when the page has just been opened, and so has the newest sheet already.
async function react(first) {
  const {phase, outcome, message} = state, told = {tone: outcome, title: titles[outcome], text: message};
  $('heading').textContent = `Sign-off of ${state.loop.replace(/\/change$/, '')}${state.place ? ` · ${state.place}` : ''}`;
  $('news').textContent = '';
  if (phase === 'confirming') {
    notice({
      title: 'Confirm in your terminal', hint: 'Say no there to go on reviewing.',
      text: `It shows your answer for the content ${state.content.slice(0, 12)}, and signs it only if you say yes.`,
    });
  } else if (phase === 'finished') {
    settle('resolve', message);
    notice({...told, hint: 'You can close this tab.'});
  } else if (state.loop !== shown.loop || first) {
    handed = undefined;
    dismiss();
    if (state.loop !== shown.loop || state.content !== shown.content) await load();
    Object.assign($('news'), {className: outcome ?? '', textContent: message ?? ''});
  } else if (handed && state.content === shown.content) {
    // The sheet says why, next to the button that tries again.
    dismiss();
    settle('reject', new Error(message));
    await load();
  } else {
    settle('reject', new Error(message));
    notice({...told, button: state.content === shown.content ? 'Go on reviewing' : 'Show the new content', then: () => load().catch(complain)});
  }
}

async function follow() {
  try {
    [state] = await Promise.all([get('state.json'), load()]);
  } catch (error) {
    return server.explain(error);
  }
  try {
    for (await react(true); state.phase !== 'finished'; await react(false)) state = await get('state.json?seen=' + state.turn);
  } catch (error) {
    settle('reject', error);
    // Leaving the page ends the request too, and that is no news.
    setTimeout(() => notice({tone: 'failed', title: 'The terminal is not answering', text: error.message, button: 'Look at the page'}), 200);
  }
}

$('notice-button').addEventListener('click', () => $('notice').close());
$('notice').addEventListener('close', () => {
  if ($('notice').open) return;
  if (!dismissal) return $('notice').showModal();
  dismissal();
});
addEventListener('beforeunload', event => drafts.unsaved() && state?.phase === 'reading' && event.preventDefault());
follow();
