// Excerpt is the lines of a file that are known: those of its hunks, and any context that was asked for since.
class Excerpt {
  constructor(file) {
    this.lines = linesOf(file);
    this.headings = new Map((file.hunks ?? []).map(hunk => [hunk.lines[0], hunk.heading]));
    this.length = this.lines.length && (file.new_lines ?? 0);
  }

  // parts returns, in order, each unbroken run as {run} and each gap as {first, last, shift, index, heading}.
  // A gap's lines count in the new file, and shift gives their old numbers.
  parts() {
    const parts = [];
    let nextOld = 1, nextNew = 1;
    const gap = (index, size, heading) =>
      parts.push({first: nextNew, last: nextNew + size - 1, shift: nextOld - nextNew, index, heading});
    for (const [index, line] of this.lines.entries()) {
      const skipped = line.new ? line.new - nextNew : line.old - nextOld;
      if (skipped > 0) {
        gap(index, skipped, this.headings.get(line));
        nextOld += skipped;
        nextNew += skipped;
      }
      if (!parts.at(-1)?.run) parts.push({run: []});
      parts.at(-1).run.push(line);
      if (line.old) nextOld = line.old + 1;
      if (line.new) nextNew = line.new + 1;
    }
    if (nextNew <= this.length) gap(this.lines.length, this.length - nextNew + 1);
    return parts;
  }

  gaps() {
    return this.parts().filter(part => !part.run);
  }

  // add takes what a host gave for the lines from first to last, which were in a gap.
  add(first, last, given) {
    // The same lines may have been asked for twice.
    const gap = this.gaps().find(gap => gap.first <= first && last <= gap.last);
    if (!gap) return;
    const lines = given.slice(0, last - first + 1).map((line, i) =>
      ({...typeof line === 'string' ? {spans: [{text: line}]} : line, old: first + i + gap.shift, new: first + i}));
    this.lines = this.lines.slice(0, gap.index).concat(lines, this.lines.slice(gap.index));
  }
}

// sideBySide returns a run as [old, new] pairs. Lines that were removed face those that were added in their place.
function sideBySide(run) {
  const pairs = [];
  let unmatched = 0;
  for (const line of run) {
    if (line.op === '-') {
      pairs.push([line, null]);
      unmatched++;
    } else if (line.op === '+' && unmatched) {
      pairs.at(-unmatched--)[1] = line;
    } else {
      pairs.push([line.op ? null : line, line]);
      unmatched = 0;
    }
  }
  return pairs;
}
