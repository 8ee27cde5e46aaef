// server is the way to the command that served this page. loopback.go explains tickets and passes.
const server = (() => {
  const item = 'pdca-pass';
  // A browser may deny a page its storage. The pass then lasts until a reload.
  let unstored = '';
  const pass = () => {
    try {
      return localStorage.getItem(item) ?? unstored;
    } catch {
      return unstored;
    }
  };

  async function enter() {
    const ticket = new URLSearchParams(location.search).get('ticket');
    if (location.search) history.replaceState(null, '', location.pathname + location.hash);
    if (!ticket) return;
    const answer = await fetch('enter', {method: 'POST', headers: {'Authorization': 'Bearer ' + encodeURIComponent(ticket)}});
    unstored = (await answer.json()).pass ?? '';
    if (unstored) localStorage.setItem(item, unstored);
  }
  // If that fails, the first request says why.
  const entered = enter().catch(() => {});

  return {
    // ask is like fetch. It throws an error whose message is for people, and whose status is 0 if nothing answered.
    async ask(path, options = {}) {
      await entered;
      const answer = await fetch(path, {...options, headers: {...options.headers, 'Authorization': 'Bearer ' + pass()}}).catch(() => {
        throw Object.assign(new Error('The command in your terminal has stopped. Run it again, and open the address that it prints.'), {status: 0});
      });
      if (answer.status < 400) return answer;
      const refusal = await answer.json().catch(() => ({}));
      throw Object.assign(new Error(refusal.reason ?? answer.statusText), {status: answer.status});
    },

    // explain replaces a page that has nothing to show with the reason. It comes back once another tab has entered.
    explain(error) {
      const [main, title, text] = ['main', 'h1', 'p'].map(tag => document.createElement(tag));
      title.textContent = error.status === 401 ? 'This page needs a new address' : 'This page cannot be shown';
      text.textContent = error.message;
      main.id = 'closed';
      main.style.cssText = 'display: grid; gap: 1rem; max-width: 36rem; margin: 20vh auto; padding: 0 1.5rem; font-size: 1rem';
      main.append(title, text);
      document.body.replaceChildren(main);
      addEventListener('storage', event => event.key === item && location.reload());
    },
  };
})();
