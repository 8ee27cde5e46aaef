package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The gate reports every file that it can see, with its kind and content. Then it leaves a mess.
const (
	workspaceSetup = `mkdir deps && cp a deps/lib`
	describeFiles  = `find . -name .git -prune -o -path ./docs -prune -o -print | sort | while read -r f; do
  if [ -L "$f" ]; then echo "$f link"; elif [ -d "$f" ]; then echo "$f/"
  else echo "$f $(test -x "$f" && echo runs) $(git hash-object --no-filters "$f")"; fi
done`
	workspaceConfig = "[worktree]\nsetup = '" + workspaceSetup + "'\ninputs = ['a']\n" +
		"[[gates.checks]]\nid = 'look'\ncmd = '''\n" + describeFiles + ` >"$WORK/seen"
mkdir -p out deps/cache && touch out/built deps/cache/entry'''`
)

// Each of these is a script, in which $N is a number that no other step has.
var (
	commitSteps = []string{
		"echo $N >a", "echo $N >b", "mkdir -p src && echo $N >src/$N", "rm -rf src", "chmod +x b", "chmod -x b",
		"echo 'b text eol=crlf' >.gitattributes", "rm -f .gitattributes", "rm -rf src && echo $N >src",
		"rm -rf src && ln -s b src", "mkdir -p out && echo $N >out/built && git add -f out",
	}
	checkoutSteps = []string{
		"echo dirty >>a", "rm b", "echo $N >untracked", "mkdir -p out deps && echo $N >deps/lib", "chmod +x a",
		"git config core.autocrlf true", "git config core.fileMode false", "git config core.symlinks false",
		"mkdir -p .git/info && echo '* text eol=crlf' >.git/info/attributes", "git sparse-checkout set nothing",
		"git update-index --assume-unchanged a && echo hidden >a",
	}
	poolSteps = []string{
		"echo $N >>a", "rm b", "chmod +x a", "echo $N >stray", "echo $N >>deps/lib", "rm -rf deps", "chmod +x deps/lib",
		"rm -rf .git", "git init -q nested", "mkdir -p empty/too", "rm b && mkdir b && touch b/inner",
		"rm -rf src && ln -s $WORK/repo src", "mv src moved && ln -s moved src", "mkdir -p ro/in && chmod 555 ro",
		"git update-index --skip-worktree a && echo $N >a", "echo '* text eol=crlf' >.gitattributes && rm b",
		"rm -rf ../gates-1.store", "echo junk >../gates-1.store/state", "cd .. && rm -rf gates-1",
		"git init -q src", "mkfifo src/pipe", "mv deps $WORK/deps$N && ln -s $WORK/deps$N deps",
	}
)

func TestAGateSeesWhatItWouldInAFreshClone(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4 * *soak) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			s := newSandbox(t, workspaceConfig)
			if mkfifo, err := exec.LookPath("mkfifo"); err == nil {
				s.path = append(s.path, filepath.Dir(mkfifo))
			}
			// Commits are made in a second clone, so that nothing has to be undone in the user's.
			s.sh(`printf 'out\ndeps\n' >.gitignore && mkdir src && echo 0 >src/0 && git add -A && git commit -qm more`)
			s.sh("git clone -q . ../other && git switch -qc work")
			for round := range 6 {
				// A step may find nothing to act on, so its failure is no fault.
				some := func(dir string, steps []string) {
					for i := range 2 {
						s.try(fmt.Sprintf("cd %s && N=%d%d && %s", dir, round, i, steps[random.IntN(len(steps))]))
					}
				}
				some("../other", commitSteps)
				s.sh("cd ../other && git add -A && git commit -q --allow-empty -m step")
				s.sh("git fetch -q ../other main && git update-ref refs/heads/work FETCH_HEAD")
				some(".", checkoutSteps)
				some("$HOME/.cache/git-pdca/*/gates-1", poolSteps)

				seen := s.sh("git pdca gates --no-cache >../log 2>&1 && cat ../seen || { cat ../log; false; }")
				want := s.sh(strings.Join([]string{
					"rm -rf ../fresh", "git clone -q ../other ../fresh", "cd ../fresh", workspaceSetup, describeFiles,
				}, " && "))
				s.require(seen == want, "the gate saw:\n"+seen+"\nand a fresh clone has:\n"+want)
			}
		})
	}
}
