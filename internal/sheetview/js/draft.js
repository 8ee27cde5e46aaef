const placeKey = ({path, line, side}) => `${side ?? ''}:${line ?? 0}:${path}`;
const textOf = line => (line.spans ?? []).map(span => span.text).join('');
const linesOf = file => (file.hunks ?? []).flatMap(hunk => hunk.lines);

// placeOf says where a comment on a line goes. Only a removed line counts in the file as it was.
function placeOf(file, line) {
  if (!line) return {path: file.path};
  const place = {path: file.path, line: line.new ?? line.old, code: textOf(line)};
  return line.new ? place : {...place, path: file.old_path ?? file.path, side: 'before'};
}

const isIn = (file, place) => place.path === (place.side === 'before' && file.old_path || file.path);

// Draft is the person's answer so far. Each keystroke goes into it, so that nothing typed is lost.
class Draft {
  // The answer to resume may be about other content. Then only its words carry over, and moved is set.
  constructor(data, answer, changed) {
    this.content = data.content;
    this.changed = changed;
    this.reason = answer?.reason ?? '';
    this.comments = new Map();
    const same = answer?.content === data.content;
    this.decision = same ? answer.decision : undefined;
    this.clears = new Map(same ? answer.clears?.map(clear => [clear.id, clear.reason]) : []);
    for (const comment of answer?.comments ?? []) {
      const now = same ? comment : follow(comment, data.files), there = this.comments.get(placeKey(now));
      this.comments.set(placeKey(now), there ? {...there, text: there.text + '\n\n' + now.text} : now);
    }
    this.moved = !same && Boolean(answer?.decision || answer?.comments?.length || answer?.clears?.length);
  }

  commentAt(place) {
    return this.comments.get(placeKey(place))?.text ?? '';
  }

  commentsOn(file) {
    return [...this.comments.values()].filter(comment => isIn(file, comment));
  }

  setComment(place, text) {
    if (text.trim()) this.comments.set(placeKey(place), {...place, text: text.trim()});
    else this.comments.delete(placeKey(place));
    this.changed();
  }

  setClear(id, reason) {
    if (reason.trim()) this.clears.set(id, reason.trim());
    else this.clears.delete(id);
    this.changed();
  }

  set(fields) {
    Object.assign(this, fields).changed();
  }

  // answer returns a sheet.Answer.
  answer() {
    return {
      content: this.content,
      decision: this.decision,
      reason: this.reason.trim(),
      comments: [...this.comments.values()],
      clears: [...this.clears].map(([id, reason]) => ({id, reason})),
    };
  }
}

// follow moves a comment to the nearest line that has its code. If none has, it is about the whole file.
function follow(comment, files) {
  if (!comment.line) return comment;
  const file = files.find(file => isIn(file, comment));
  const distance = place => Math.abs(place.line - comment.line);
  const [nearest] = (file ? linesOf(file) : []).map(line => placeOf(file, line))
    .filter(place => place.code === (comment.code ?? '') && place.side === comment.side)
    .sort((a, b) => distance(a) - distance(b));
  return nearest ? {...nearest, text: comment.text} : onWholeFile(comment, file);
}

// onWholeFile turns a comment on a line that is gone into one on its file, which quotes the line.
function onWholeFile({path, line, code = '', text}, file) {
  return {path: file?.path ?? path, text: `On what was line ${line} (${code.trim().slice(0, 120)}): ${text}`};
}

// withoutSigned drops what has been signed since an answer was typed. A page that offers commands is never told.
function withoutSigned(answer, {gates, findings, earlier, content}) {
  const open = [...gates.filter(waivable), ...findings.filter(clearable)].map(({id}) => id);
  const rest = {...answer, clears: answer.clears?.filter(({id}) => open.includes(id))};
  if (answer.content === content || !earlier || answer.decision !== earlier.decision) return rest;
  const signed = ({text}) => earlier.comments?.some(comment => comment.text.endsWith(text));
  const reason = answer.reason === earlier.reason ? '' : answer.reason;
  return {...rest, decision: undefined, reason, comments: answer.comments?.filter(comment => !signed(comment))};
}
