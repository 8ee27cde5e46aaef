// What the browser remembers between visits. Cookies would do it across ports, but would be sent to every local server.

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

function toggleTheme() {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
  remember('theme', style.colorScheme);
}

if (recall('theme')) document.documentElement.style.colorScheme = recall('theme');
