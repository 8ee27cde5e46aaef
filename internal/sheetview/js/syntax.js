// Colouring is a help to the eye, and only a guess: it sees a few lines of a file, and knows no grammar.

const longestColoured = 1000;

// scanner returns a language's pattern, whose groups are a long opener, a comment, a string, a number and a word.
function scanner(language) {
  if (language.pattern) return language.pattern;
  const literal = text => text.replace(/[*/]/g, '\\$&'), never = '(?!)';
  // "#" in the middle of a word, as in $# or a link, starts no comment.
  const comment = language.comment === '#' ? '(?<!\\S)#' : language.comment;
  const quoted = quote => `${quote}(?:\\\\.|[^${quote}\\\\])*${quote}`;
  language.keywords = new Set(language.words.split(' '));
  return language.pattern = new RegExp([
    language.long?.map(([opener]) => literal(opener)).join('|') ?? never,
    comment ? comment + '.*' : never,
    [...language.quotes ?? `"'`].map(quoted).join('|'),
    '\\d[\\w]*(?:\\.\\d\\w*)?',
    '[A-Za-z_$][\\w$]*',
  ].map(group => `(${group})`).join('|'), 'g');
}

// tokenize returns a line's tokens as {start, end, kind}, and the long comment or string that it leaves open.
function tokenize(language, text, open) {
  const tokens = [], pattern = scanner(language);
  if (text.length > longestColoured) return {tokens, open};
  let at = 0, start = 0;
  for (;;) {
    if (open) {
      const [, closer, kind] = open, close = text.indexOf(closer, at);
      at = close < 0 ? text.length : close + closer.length;
      tokens.push({start, end: at, kind});
      if (close < 0) return {tokens, open};
    }
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (!match) return {tokens};
    const [, opener, comment, string, number, word] = match;
    [start, at] = [match.index, pattern.lastIndex];
    open = opener && language.long.find(long => long[0] === opener);
    const kind = comment ? 'comment' : string ? 'string' : number ? 'number' :
      word && wordKind(language, word, text[at]);
    if (kind) tokens.push({start, end: at, kind});
  }
}

function wordKind(language, word, next) {
  if (language.keywords.has(language.anyCase ? word.toLowerCase() : word)) return 'keyword';
  return next === '(' ? 'call' : '';
}

// openAbove guesses which long comment or string began above some lines, from the first mark of one in them.
function openAbove(language, texts) {
  for (const [i, text] of texts.entries()) {
    for (const long of language.long ?? []) {
      const [opener, closer] = long, opens = text.indexOf(opener), closes = text.indexOf(closer);
      if (opens < 0 && closes < 0) continue;
      if (opener !== closer) return opens < 0 && text.trimEnd().endsWith(closer) ? long : undefined;
      const before = text.slice(0, opens).trim() || (texts[i - 1] ?? '').trim();
      const after = text.slice(opens + opener.length);
      return /^[\s,;)]*$/.test(after) && !/[=(,:+[]\s*\w?$|return$/.test(before) ? long : undefined;
    }
  }
  return language.long?.includes(cComment) && /^\s+\*( |$)/.test(texts[0]) ? cComment : undefined;
}

// colour returns the tokens of each line in an unbroken run. The two sides of the change are read apart.
function colour(language, run) {
  const tokensOf = new Map();
  for (const side of language ? ['old', 'new'] : []) {
    const lines = run.filter(line => line[side]), texts = lines.map(textOf);
    let open = lines[0]?.[side] > 1 ? openAbove(language, texts) : undefined;
    for (const [i, line] of lines.entries()) {
      const read = tokenize(language, texts[i], open);
      tokensOf.set(line, read.tokens);
      open = read.open;
    }
  }
  return tokensOf;
}

// codeOf returns a line's code as parts. Its spans say which words changed, and its tokens give the colours.
function codeOf(line, tokens = []) {
  let end = 0;
  return (line.spans ?? []).map(span => {
    const start = end;
    end += span.text.length;
    const parts = span.escape ? escaped(span.text) : painted(span.text, start, tokens);
    return span.changed ? h(line.op === '-' ? 'del' : 'ins', parts) : parts;
  });
}

// painted colours text that begins at an offset in its line.
function painted(text, offset, tokens) {
  const parts = [];
  let at = 0;
  for (const token of tokens) {
    const from = Math.max(token.start - offset, 0), to = Math.min(token.end - offset, text.length);
    if (from >= to) continue;
    parts.push(text.slice(at, from), h('span.t-' + token.kind, text.slice(from, to)));
    at = to;
  }
  return [parts, text.slice(at)];
}
