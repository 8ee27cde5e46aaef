// The commands that give an answer, for a page that cannot hand one over.

// quote makes text one word for a POSIX shell. A terminal acts on a control character that is pasted into it, and
// hides or obeys others, so printf spells those.
function quote(text) {
  if (/^[\w@%+:,./-]+$/.test(text)) return text;
  const octal = char =>
    [...new TextEncoder().encode(char)].map(byte => '\\' + byte.toString(8).padStart(3, '0')).join('');
  const spell = char => `'"$(printf '${octal(char)}')"'`;
  return `'${text.replaceAll("'", "'\\''").replace(/(?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, spell)}'`;
}

// commentFlag spells a comment. A removed line has its old number, after a minus.
function commentFlag({path, line, side, text}) {
  return '--comment ' + quote(`${path}:${line && side === 'before' ? -line : line ?? ''}:${text}`);
}

// commandsFor returns one shell command that stops at the first step to be refused.
function commandsFor(program, {loop}, answer) {
  const which = `--loop ${quote(loop)} --content ${quote(answer.content)}`;
  const steps = answer.clears.map(({id, reason}) => `${program} clear ${quote(id)} ${which} --reason ${quote(reason)}`);
  if (answer.decision) {
    const reason = answer.reason ? ['--reason ' + quote(answer.reason)] : [];
    const decide = `${program} signoff ${which} --${answer.decision}`;
    steps.push([decide, ...reason, ...answer.comments.map(commentFlag)].join(' \\\n  '));
  }
  return steps.join(' &&\n');
}
