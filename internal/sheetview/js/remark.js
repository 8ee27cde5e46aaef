// A remark is some words that the person types in place: a comment, or the reason for clearing a finding.
//
//   key      names the words. They may be shown in several places, and name tells those apart.
//   title    heads the words, and prompt labels the box in which they are typed
//   offer    labels the button that starts one. Without it, an empty remark shows nothing.
//   discard  labels the button that deletes it
//   read and write get and set the words, and back returns what has the keyboard afterwards
function remark(view, about) {
  const box = h('div.remark', {'data-remark': about.key}), name = about.name ?? about.key;
  const close = () => {
    view.editing.delete(name);
    const copies = view.root.querySelectorAll(`[data-remark="${CSS.escape(about.key)}"]`);
    for (const copy of copies) copy.draw();
    (about.back?.() ?? box.querySelector('button'))?.focus();
  };
  const discard = () => {
    about.write('');
    close();
  };
  box.edit = () => {
    view.editing.add(name);
    box.draw();
    box.querySelector('textarea').focus();
    box.scrollIntoView({block: 'nearest'});
  };
  box.draw = () => {
    const words = about.read(), editing = view.editing.has(name);
    const head = (...buttons) => h('div.remark-head', h('b', about.title), buttons,
      button('plain', 'discard ' + name, discard, about.discard));
    box.classList.toggle('has-words', editing || words !== '');
    if (editing) {
      fill(box, head(), editor(name, about.prompt, words, about.write, close), h('div.remark-foot',
        h('span.aside', 'Kept as you type. ', h('span.for-keys', h('kbd', 'Esc'), ' when you are done.')),
        button('strong', 'done ' + name, close, 'Done')));
    } else if (words) {
      fill(box, head(button('plain', 'edit ' + name, box.edit, 'Edit')), h('p.words', sentence(words)));
    } else {
      fill(box, about.offer && button('small', 'edit ' + name, box.edit, about.offer));
    }
  };
  box.draw();
  return box;
}

// editor is a box for typing. Ctrl+Enter calls finish, and Escape calls leave.
function editor(name, prompt, words, write, finish, leave = finish) {
  const keydown = event => {
    if (event.isComposing) return;
    const finished = event.key === 'Enter' && (event.ctrlKey || event.metaKey);
    if (!finished && event.key !== 'Escape') return;
    // Escape would also close a dialog that the sheet is in.
    event.preventDefault();
    event.stopPropagation();
    (finished ? finish : leave)();
  };
  const input = () => write(area.value);
  const area = h('textarea',
    {rows: 2, 'aria-label': prompt, placeholder: prompt, 'data-key': 'type ' + name, keydown, input});
  area.value = words;
  return area;
}

function commentBox(view, place, back) {
  const where = place.line ? `${place.side ? 'removed line' : 'line'} ${place.line}` : 'this file';
  return remark(view, {
    key: 'comment ' + placeKey(place), title: 'Your comment on ' + where, discard: 'Delete', back,
    prompt: 'What should the next attempt do here?',
    read: () => view.draft.commentAt(place),
    write: text => view.draft.setComment(place, text),
  });
}

// clearanceBox clears a finding or waives a gate. Where tells one copy of it from another.
function clearanceBox(view, id, verb, where) {
  return remark(view, {
    key: 'clear ' + id, name: `clear ${where} ${id}`, offer: verb + ' with a reason…', discard: 'Undo',
    title: `You will ${verb.toLowerCase()} this when you sign`, prompt: 'Why is this fine?',
    read: () => view.draft.clears.get(id) ?? '',
    write: reason => view.draft.setClear(id, reason),
  });
}
