// An open loop's sheet in the dialog: the view that signoff --web has, which here only offers commands to copy.

// shownSheet is the sheet in the dialog, if there is one: {id, packed, view}.
let shownSheet;

const sheetOf = loop => loop && Object.hasOwn(data.sheets, loop.id) ? data.sheets[loop.id] : undefined;
const hasSheet = loop => Boolean(sheetOf(loop)?.data || sheetOf(loop)?.on_request);

// gap says what the page lacks of a loop's sheet, and how to see it.
function gap(loop, sheet) {
  const lack = sheet.failure ? `This loop’s code cannot be shown: ${sheet.failure}.`
    : !sheet.data ? 'This page had no room for this loop’s brief, evidence and code.'
    : sheet.left_out && `This page had no room for the lines of ${count(sheet.left_out, 'file')}.`;
  const show = isItem(loop) ? `signoff --web --loop ${loop.id}` : `diff ${nameOf(loop.id)}`;
  return lack && h('div.verdict.warn', h('p', lack, ' This shows the whole change:'), command(`${data.program} ${show}`));
}

// moreLines returns the way to ask for more of a loop's files. A page with no server has none.
function moreLines(loop) {
  if (typeof server === 'undefined') return undefined;
  return async (file, first, last) => (await server.ask('lines.json?' + new URLSearchParams({loop: loop.id, blob: file.new, first, last}))).json();
}

async function askForSheet(loop) {
  try {
    return await (await server.ask('sheet.json?' + new URLSearchParams({loop: loop.id}))).json();
  } catch (error) {
    return {failure: error.message.replace(/\.$/, '')};
  }
}

// drawSheet shows a loop's sheet, or with no loop removes the one that is shown.
async function drawSheet(loop) {
  let sheet = sheetOf(loop);
  if (sheet?.on_request) {
    // Another loop's sheet must not stay in sight meanwhile.
    if (shownSheet?.id !== loop.id) drawSheet();
    $('detail').classList.add('wide');
    $('detail-sheet').ariaBusy = true;
    sheet = await askForSheet(loop);
    if (loopNamed(opened) !== loop) return;
  }
  $('detail-sheet').ariaBusy = false;
  const packed = sheet?.data;
  patch($('detail-gap'), sheet && gap(loop, sheet));
  $('detail').classList.toggle('wide', Boolean(packed));
  if (shownSheet && (shownSheet.id !== loop?.id || !packed)) {
    shownSheet.view?.destroy();
    shownSheet = undefined;
  }
  if (!packed || packed === shownSheet?.packed) return;
  const mine = Object.assign(shownSheet ??= {id: loop.id}, {packed}), fresh = await unpack(packed);
  if (shownSheet !== mine || mine.packed !== packed) return;
  if (mine.view) mine.view.update(fresh);
  else mine.view = showSheet($('detail-sheet'), fresh, {program: data.program, lines: moreLines(loop)});
}
