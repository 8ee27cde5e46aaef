// How the page says things. The ids of states and nodes are for commands and programs.
const number = n => n.toLocaleString('en');
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
const percent = rate => Math.round(100 * rate) + '%';
const sentence = text => text.replace(/^[a-z]+ /, word => word[0].toUpperCase() + word.slice(1));
const dayFormat = new Intl.DateTimeFormat('en', {month: 'short', day: 'numeric', year: 'numeric', timeZone: 'UTC'});
const day = time => dayFormat.format(new Date(time));
const shellWord = word => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

const capital = text => text[0].toUpperCase() + text.slice(1);
const nodeName = node => capital(data.words[node] ?? node);

const isItem = loop => loop.graph !== 'pdlc-pr-loop';

// standing returns a loop's label and tone.
function standing(loop) {
  const state = capital(data.words[loop.state]);
  if (loop.imported) return [state + ' · imported', 'quiet'];
  if (loop.state === 'DISCONTINUED' || loop.state === 'RESOLVED') return [state, 'quiet'];
  if (loop.forced) return [loop.landed ? 'Landed by force' : 'Forced', 'bad'];
  if (loop.unmergeable) return ['Accepted, cannot merge', 'warn'];
  if (loop.status === 'pass') return [loop.landed ? 'Landed' : isItem(loop) ? 'Accepted' : 'Ready to merge', 'good'];
  if (loop.node === 'escalated') return ['Escalated', 'bad'];
  if (loop.state === 'AWAITING_SIGNOFF') return [state, 'warn'];
  // A work item is held for as long as one of its loops is open, which is no alarm.
  if (isItem(loop) && loop.node === 'implementation') return ['In progress', 'busy'];
  if (loop.status === 'held') return ['Needs work', 'bad'];
  if (loop.status === 'failed') return ['No verdict', 'bad'];
  return [isItem(loop) ? 'In progress' : state, 'busy'];
}

// redGates says in a few words each which gates did not pass, and whether a person let them through.
function redGates(loop) {
  const waived = gate => loop.waived?.some(waiver => waiver.gate === gate);
  return (loop.red ?? []).map(gate => `Gate ${gate} is red${waived(gate) ? ', waived' : ''}`);
}

// places says where each node of the loop's graph lies from the loop.
function places(loop) {
  const nodes = data.graphs[loop.graph], here = nodes.indexOf(loop.reached ?? loop.node);
  const behind = node => loop.never_passed?.includes(node) ? 'missed' : 'passed';
  return nodes.map((node, i) => [node, loop.skipped?.includes(node) ? 'skipped' : i < here ? behind(node) : i === here ? 'here' : '']);
}
