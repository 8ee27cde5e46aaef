// What is remembered between visits. Cookies would do it across ports, but would be sent to every local server.

function recall(key, otherwise) {
  try {
    return JSON.parse(localStorage.getItem('git-pdca.' + key)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

function remember(key, value) {
  try {
    localStorage.setItem('git-pdca.' + key, JSON.stringify(value));
  } catch {
    // Storage is switched off or full. The choice then lasts as long as the page.
  }
}

// Memory is the person's theme, layout and files read, kept by the host if it can, and else by the browser.
class Memory {
  static mostRead = 3000;

  constructor(host) {
    const kept = host.memory ?? {};
    this.host = host;
    this.layout = kept.layout ?? recall('layout', 'unified');
    this.read = new Set(kept.read ?? recall('read', []));
    if (kept.theme) document.documentElement.style.colorScheme = kept.theme;
  }

  // A file is read at one blob, so it is unread again once it changes.
  static nameOf = (loop, file) => [loop, file.new ?? 'removed ' + file.old, file.new_mode, file.path].join(' ');

  hasRead(loop, file) {
    return this.read.has(Memory.nameOf(loop, file));
  }

  setRead(loop, file, read) {
    // Another tab may have added some.
    if (!this.host.keep) this.read = new Set(recall('read', this.read));
    this.read[read ? 'add' : 'delete'](Memory.nameOf(loop, file));
    remember('read', [...this.read].slice(-Memory.mostRead));
    this.tellHost();
  }

  setLayout(layout) {
    this.layout = layout;
    remember('layout', layout);
    this.tellHost();
  }

  toggleTheme() {
    toggleTheme();
    this.tellHost();
  }

  tellHost() {
    const theme = document.documentElement.style.colorScheme;
    this.host.keep?.({theme, layout: this.layout, read: [...this.read].slice(-Memory.mostRead)});
  }
}

function toggleTheme() {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
  remember('theme', style.colorScheme);
}

if (recall('theme')) document.documentElement.style.colorScheme = recall('theme');
