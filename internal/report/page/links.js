// What follows # in the address: a loop by any of its names, or signal=ID.

// nameOf is what the page calls a loop. That is its short name, unless a work item has it.
function nameOf(id) {
  const short = id.replace(/^([^/]+)\/change$/, '$1').replace(/^([^/]+)\/change-([2-9]|[1-9]\d+)$/, '$1@$2');
  return byID.has(short) ? id : short;
}

const linkTo = id => '#' + nameOf(id);
const linkToSignal = id => '#signal=' + encodeURIComponent(id).replaceAll('%3A', ':');

// loopLink is a loop's name, which is a link if the page has that loop.
const loopLink = id => byID.has(id) ? h('a.named', {href: linkTo(id)}, nameOf(id)) : id;

// linked returns what the address asks for, as it was typed.
function linked() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

// loopNamed finds a loop by its id or short name, or else by a branch or an alias that only it has.
function loopNamed(typed) {
  const name = typed.trim().toLowerCase();
  const answers = loop => [loop.id, nameOf(loop.id), loop.branch, ...loop.aliases ?? []].some(known => known?.toLowerCase() === name);
  const exact = byID.get(typed) ?? byID.get(typed + '/change'), others = exact ? [] : data.loops.filter(answers);
  return exact ?? (others.length === 1 ? others[0] : undefined);
}
