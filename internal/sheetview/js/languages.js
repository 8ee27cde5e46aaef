// Each language has its file endings (or whole names), what starts a comment, its quotes, the comments and strings
// that may span lines as [opener, closer, kind], and its keywords.
const cComment = ['/*', '*/', 'comment'], backticks = ['`', '`', 'string'];
const tripleDouble = ['"""', '"""', 'string'], tripleSingle = ["'''", "'''", 'string'];
const commonWords = 'if else for while do switch case default break continue return true false ';

const languages = [
  {
    endings: 'go', comment: '//', long: [cComment, backticks],
    words: commonWords + 'chan const defer fallthrough func go goto import interface iota map nil package range ' +
      'select struct type var',
  }, {
    endings: 'js mjs cjs jsx ts mts cts tsx vue svelte', comment: '//', long: [cComment, backticks],
    words: commonWords + 'as async await catch class const declare delete enum export extends finally from function ' +
      'implements import in instanceof interface let new null of private readonly static super this throw try type ' +
      'typeof undefined var void yield',
  }, {
    endings: 'py pyi bzl', comment: '#', long: [tripleDouble, tripleSingle],
    words: 'and as assert async await break class continue def del elif else except False finally for from global ' +
      'if import in is lambda None nonlocal not or pass raise return self True try while with yield',
  }, {
    // A lone ' starts a lifetime.
    endings: 'rs', comment: '//', quotes: '"', long: [cComment],
    words: commonWords + 'as async await const crate dyn enum fn impl in let loop match mod move mut pub ref self ' +
      'Self static struct super trait type unsafe use where',
  }, {
    endings: 'c h cc cpp cxx hpp m mm cs java kt kts scala swift dart groovy gradle proto php zig',
    comment: '//', long: [cComment, tripleDouble],
    words: commonWords + 'abstract auto bool boolean catch char class const def define double endif enum extends ' +
      'extern final finally float fun func function guard ifdef ifndef implements import include inline int ' +
      'interface let long namespace new nil null nullptr override package private protected public sizeof static ' +
      'struct super template this throw throws try typedef union unsigned using val var virtual void when',
  }, {
    endings: 'rb rake gemspec gemfile rakefile ex exs', comment: '#',
    words: commonWords + 'and begin class def defmodule defp elsif end ensure fn module next nil not or raise ' +
      'require rescue self then unless until when yield',
  }, {
    endings: 'sh bash zsh mk makefile dockerfile', comment: '#',
    words: 'case do done elif else esac exit export fi for function if in local return set then until while ' +
      'ARG CMD COPY ENTRYPOINT ENV FROM RUN WORKDIR',
  }, {
    endings: 'sql', comment: '--', long: [cComment], anyCase: true,
    words: 'alter and as by create default delete drop from group having in index insert into join key left limit ' +
      'not null on or order primary references select set table union update values where with',
  },
  {endings: 'lua', comment: '--', words: commonWords + 'and elseif end function in local nil not or repeat then until'},
  {endings: 'yml yaml toml ini cfg tf', comment: '#', words: 'true false null'},
  {endings: 'json jsonc', comment: '//', quotes: '"', words: 'true false null'},
  {endings: 'css scss less', long: [cComment], words: 'important media import'},
  {endings: 'html htm xml svg', quotes: '"', long: [['<!--', '-->', 'comment']], words: ''},
];

function languageOf(path) {
  const ending = path.split(/[./]/).at(-1).toLowerCase();
  return languages.find(language => language.endings.split(' ').includes(ending));
}
