package orchestrate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/handler/list"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Inbox is all that waits for a person. Its Loops are those that await a decision.
type Inbox struct {
	output.Result
	// Queue has the plans' questions, and then the loops, each after its prerequisites.
	Queue []output.Waiting `json:"queue"`
	// ForOthers has the loops that the person's accept would not help, each with why not.
	ForOthers []output.Waiting `json:"-"`
	// Narrow says that the clone fetches only some of origin's branches, so more may wait there.
	Narrow bool `json:"-"`
}

// ReadInbox lists what waits for a person. It changes nothing, and uses no network.
func ReadInbox(ctx context.Context, p *load.Project, person *decide.Person) (*Inbox, error) {
	lines, err := list.InTurn(ctx, p)
	if err != nil {
		return nil, err
	}
	plans, err := knownPlans(ctx, p)
	if err != nil {
		return nil, err
	}
	whyNot := whyNotFor(ctx, p, person)
	inbox := &Inbox{Queue: []output.Waiting{}, Narrow: p.Repo.Narrow()}
	stops := map[record.LoopID]output.Waiting{}
	for _, plan := range plans {
		questions, err := plan.openQuestions(p)
		if err != nil {
			return nil, err
		}
		inbox.Queue = append(inbox.Queue, questions...)
		if err := plan.addStops(p, stops); err != nil {
			return nil, err
		}
	}
	for _, line := range lines {
		if list.AwaitsDecision(line) {
			inbox.Loops = append(inbox.Loops, line)
		}
		waiting, ok := list.WaitingAt(p, line)
		if !ok && line.Running == nil && line.State != record.Discontinued {
			waiting, ok = stops[line.ID]
		}
		if why := whyNot(line); ok && why != "" {
			inbox.ForOthers = append(inbox.ForOthers, output.Waiting{Kind: waiting.Kind, Loop: line.ID, Why: why})
		} else if ok {
			inbox.Queue = append(inbox.Queue, waiting)
		}
		delete(stops, line.ID)
	}
	// What is left stopped before it had a loop.
	for _, plan := range plans {
		for _, t := range plan.file.Tasks {
			if waiting, ok := stops[plan.file.Loop(t.ID)]; ok {
				inbox.Queue = append(inbox.Queue, waiting)
			}
		}
	}
	return inbox, nil
}

// whyNotFor returns a function that says why a loop does not wait for this person, or returns "".
func whyNotFor(ctx context.Context, p *load.Project, person *decide.Person) func(output.Loop) string {
	signer := sync.OnceValue(func() string { return person.Name(p) })
	return func(line output.Loop) string {
		waits := line.State == record.AwaitingSignoff && line.Status == verdict.Waiting
		if !waits || verdict.AnyoneWillDo(p.Config.Approval) || signer() == "" {
			return ""
		}
		// A loop that cannot be read stays in the queue, where its command tells why.
		l, err := p.Loop(ctx, string(line.ID))
		if err != nil {
			return ""
		}
		v, err := l.Load(ctx)
		if err != nil {
			return ""
		}
		return v.WhyNotNeeded(v.Snapshot, signer())
	}
}

// knownPlan is a plan with what its runs have said.
type knownPlan struct {
	file    *planFile
	journal *journal
}

// knownPlans reads the plans that the checkout has or that have been run, except those that run would refuse.
func knownPlans(ctx context.Context, p *load.Project) ([]knownPlan, error) {
	book, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	slugs, err := book.Journals()
	if err != nil {
		return nil, err
	}
	files, _ := fs.Glob(os.DirFS(p.Repo.Top), record.PlanFile("*")) // The pattern is well formed.
	for _, file := range files {
		slugs = append(slugs, strings.TrimSuffix(path.Base(file), ".jsonl"))
	}
	slices.Sort(slugs)
	var plans []knownPlan
	for _, slug := range slices.Compact(slugs) {
		if !record.IsName(slug) {
			continue
		}
		file, err := findPlan(ctx, p, slug)
		if fault.KindOf(err) == fault.Usage {
			continue
		}
		if err != nil {
			return nil, err
		}
		if file.schema() != "" || len(file.faults) > 0 {
			continue
		}
		journal, err := openJournal(ctx, p.Repo, slug, false)
		if err != nil {
			return nil, err
		}
		plans = append(plans, knownPlan{file, journal})
	}
	return plans, nil
}

// openQuestions lists the questions with no answer, each under the first task that waits for it.
func (k knownPlan) openQuestions(p *load.Project) ([]output.Waiting, error) {
	var open []output.Waiting
	listed := map[string]bool{}
	for _, t := range k.file.Tasks {
		if t.Requires == nil || listed[*t.Requires] {
			continue
		}
		q := k.file.Question(*t.Requires)
		answer := k.journal.last(record.JournalDecision, q.ID).Option
		if answer != "" && (len(q.Options) == 0 || slices.Contains(q.Options, answer)) {
			continue
		}
		landed, err := p.Has(p.Base.Tip.Tree, k.file.Loop(t.ID))
		if err != nil {
			return nil, err
		}
		if landed {
			continue
		}
		listed[q.ID] = true
		open = append(open, output.Waiting{
			Kind: output.WaitQuestion, Loop: k.file.Loop(t.ID), Why: q.Text, Commands: k.answers(p, q),
		})
	}
	return open, nil
}

// answers returns a command for each answer to a question.
func (k knownPlan) answers(p *load.Project, q *record.Question) []string {
	decide := p.Program + " plan decide " + k.file.slug + " " + phrase.ShellWord(q.ID) + " "
	if len(q.Options) == 0 {
		return []string{decide + "ANSWER"}
	}
	var commands []string
	for _, option := range q.Options {
		word := phrase.ShellWord(option)
		if strings.HasPrefix(option, "-") {
			word = "-- " + word
		}
		commands = append(commands, decide+word)
	}
	return commands
}

// addStops adds the tasks that a run left held or failed, and that nobody has touched since.
func (k knownPlan) addStops(p *load.Project, stops map[record.LoopID]output.Waiting) error {
	for _, t := range k.file.Tasks {
		last, id := k.journal.last(record.JournalTask, t.ID), k.file.Loop(t.ID)
		stop := output.Waiting{Kind: output.WaitHeld, Loop: id, Why: last.Reason}
		if last.Status == record.TaskFailed {
			stop.Kind, stop.Why = output.WaitFailed, "it failed in the last run"
		} else if last.Status != record.TaskHeld {
			continue
		}
		branch, err := p.Repo.FindBranch(id.Branch(), gitstate.Heads, gitstate.Origin)
		if err != nil && !errors.Is(err, gitstate.ErrNotFound) {
			return err
		}
		landed, err := p.Has(p.Base.Tip.Tree, id)
		if err != nil {
			return err
		}
		if !landed && branch.Tip.ID == last.Head {
			stop.Commands = []string{p.Program + " run " + k.file.slug + " --resume --task " + t.ID}
			stops[id] = stop
		}
	}
	return nil
}
