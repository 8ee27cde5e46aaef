package main

import (
	"fmt"
	"time"
)

// row is a command whose growth is measured.
type row struct {
	name, note string
	// args follow the name on the command line.
	args string
	// before is a shell script that prepares each run, from the accepted loop fix.
	before string
	exit   int
}

// Steps of the rows' scripts.
const (
	built  = "git reset -q --hard HEAD~1"
	ready  = built + " && { git-pdca next; [ $? = 8 ]; }"
	onMain = "git switch -q main"
	item   = onMain + " && git-pdca start login --item"
	brief  = " --defect a --success b --scope c"
)

var loopRows = []row{
	{name: "init", args: "--yes"},
	{name: "doctor"},
	{name: "signers list"},
	{
		name:   "signers add",
		args:   "../other.pub --name other@example.com",
		before: "[ -e ../other ] || ssh-keygen -q -t ed25519 -N '' -f ../other",
	},
	{name: "hooks install", before: "git-pdca hooks uninstall"},
	{name: "hooks uninstall", before: "git-pdca hooks install"},
	{name: "start", args: "new" + brief, before: onMain},
	{name: "next", note: " with a gate to run", before: built + " && rm -rf .git/pdca/gates", exit: 8},
	{name: "gates", args: "--no-cache"},
	{name: "complete", before: built},
	{name: "signoff", args: "--accept", before: ready},
	{name: "show"},
	{name: "status", note: " of a landed loop", args: "fix-00500"},
	{name: "check --rerun"},
	{name: "check --all", exit: 1},
	{name: "graph status"},
	{name: "size"},
	{name: "revalidate", args: "fix-00500"},
}

var steeringRows = []row{
	{
		name:   "clear",
		args:   "--all --reason Seen",
		before: "echo >>pdca.toml && git commit -qam Edit && { git-pdca next; [ $? = 8 ]; }",
	},
	{name: "split", args: "--accept --from ../split.md", before: built + ` && for child in One Two; do
		printf '## %s\n- Defect: a\n- Success criterion: b\n- Scope: c\n' $child; done >../split.md`},
	{name: "revert", args: "fix-00500 --reason Wrong"},
	{name: "flow", args: "fix", before: built, exit: 8},
	{name: "start --item", args: "login", before: onMain},
	{name: "graph show"},
	{name: "graph advance", before: built, exit: 8},
	{name: "graph complete", before: built},
	{name: "graph force", args: "--to pr-approval --reason Urgent", before: built},
	{name: "graph select", before: item},
	{name: "graph skip", args: "--node design --reason Small", before: item + " && git-pdca graph select"},
	{name: "graph release", args: "login/a --reason Unneeded", before: onMain + " && git-pdca start login/a" + brief +
		" && git-pdca signoff --discontinue --reason Wrong && " + item + " && git-pdca graph select --skip spec-chain --reason Small && { git-pdca next; [ $? = 1 ]; }"},
}

var actRows = []row{
	{name: "act show", args: "$signal"},
	{name: "act record", args: "$signal --change Lint"},
	{name: "act reviewed"},
	{name: "act propose", args: "lint --signal $signal"},
	{
		name:   "act accept",
		args:   "lint",
		before: "git-pdca act propose lint --signal $signal && cd docs/design/proposals && sed 's/^<!--.*/Lint./' lint.md >new && mv new lint.md",
	},
	{
		name: "act suggest",
		before: onMain + ` && cat >>pdca.toml <<'END' && git commit -qam Bind && git update-ref refs/remotes/origin/main main
[roles.act]
runner = "command"
argv = ["sh", "-c", '''echo '{"proposals": []}' >$PDCA_OUTPUT''']
END`,
	},
}

// grow times each row in the medium repository and in the large one, which is
// ten times its size. setUp, if there is one, also prepares each run.
func (b *bench) grow(rows []row, setUp func(*repo)) {
	for _, c := range rows {
		b.growth(fmt.Sprintf("`%s`%s", c.name, c.note), func(r *repo) time.Duration { return r.timeRow(c, setUp) })
	}
}

// linear is the target for ten times the size. It leaves a fifth for noise and for the processor's caches.
const linear = 12

func (b *bench) growth(work string, measure func(*repo) time.Duration) {
	usual := measure(b.medium())
	b.ratio(work+", large", measure(b.large()), "medium", usual, linear)
}
