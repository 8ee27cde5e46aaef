package orchestrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// planFile is a plan with its files, wherever they are read from.
type planFile struct {
	*record.Plan
	repo *gitstate.Repo
	// checkout is the directory that files are read from first. It is empty if only commits count.
	checkout string
	// A file that the checkout lacks is looked for in tree, and then among the journaled files.
	tree      record.ObjectID
	journaled map[string]string
	// item is the work item that the plan is named for, or nil, and committed has its documents.
	// itemAway says that it is not the checkout's, whose copies of them are then passed over.
	item      *load.Loop
	committed record.Files
	itemAway  bool

	slug, path string
	text       []byte
	lines      []intake.PlanLine
	// document is the one that the tasks were read from, if the plan has no file.
	document string
	// contracts are by task id. A task whose document is missing has none.
	contracts map[string]record.Contract
	// faults refuse a run, and warnings do not.
	faults, warnings []record.PlanFault
}

// Slug returns the slug that a person means by a slug, or by the path of a plan.
func Slug(name string) (string, error) {
	slug := name
	if stem, ok := strings.CutSuffix(path.Base(strings.ReplaceAll(name, `\`, "/")), ".jsonl"); ok {
		slug = stem
	}
	if !record.IsName(slug) {
		return "", fault.Usagef("%q is not the slug of a plan; write letters, digits, '.', '_' and '-', as in %s",
			name, record.PlanFile("login"))
	}
	return slug, nil
}

// ErrNoPlan means that a slug has no plan.
var ErrNoPlan = errors.New("there is no plan")

// openPlan reads a plan of any controller. With ErrNoPlan it returns an empty one.
func openPlan(p *load.Project, checkout, slug string, journaled map[string]string) (*planFile, error) {
	f := &planFile{
		repo:      p.Repo,
		checkout:  checkout,
		tree:      p.Base.Tip.Tree,
		journaled: journaled,
		slug:      slug,
		path:      record.PlanFile(slug),
	}
	return f.open()
}

// open reads the plan's file. If there is none it returns an empty plan, and ErrNoPlan.
func (f *planFile) open() (*planFile, error) {
	checkout, slug := f.checkout, f.slug
	var err error
	if f.text, err = f.read(f.path, record.MaxPlanSize); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	missing := err != nil
	if f.lines, err = intake.PlanLines(f.text); err != nil {
		return nil, fault.Usagef("cannot read %s: %w", f.path, err)
	}
	f.Plan, f.faults = intake.Plan(f.lines)
	if missing {
		others, _ := fs.Glob(os.DirFS(checkout), record.PlanFile("*")) // They are only for the hint.
		for i := range others {
			others[i] = strings.TrimSuffix(path.Base(others[i]), ".jsonl")
		}
		hint := cmp.Or(suggest.Hint(slug, others), "; write one with git pdca plan emit")
		return f, fault.Usagef("%w %s%s", ErrNoPlan, f.path, hint)
	}
	if f.Slug != slug && record.IsName(f.Slug) {
		f.faultf(intake.FirstLine(f.lines)+1, "the slug is %q, and the file is named for %q", f.Slug, slug)
	}
	return f, nil
}

func (f *planFile) openInCheckout(file string) (*os.File, error) {
	if f.checkout == "" {
		return nil, fs.ErrNotExist
	}
	return os.OpenInRoot(f.checkout, file)
}

// read returns a file as its work item or the checkout has it, or else the base or the journal.
// It never follows a link out of the checkout, since agents get what it reads.
func (f *planFile) read(file string, limit int) ([]byte, error) {
	if data, ok := f.committed[file]; ok && f.itemAway {
		return data, nil
	}
	opened, err := f.openInCheckout(file)
	if err == nil {
		defer opened.Close()
		data, err := io.ReadAll(io.LimitReader(opened, int64(limit)+1))
		if err != nil {
			return data, fmt.Errorf("read %s: %w", file, err)
		}
		return data, nil
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Usagef("%w", err)
	}
	data, err := f.repo.ReadFile(f.tree, file, limit)
	if errors.Is(err, gitstate.ErrNotFound) {
		if text, ok := f.journaled[file]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
	return data, err
}

// name is the file that a fault's line is in.
func (f *planFile) name() string { return cmp.Or(f.document, f.path) }

func (f *planFile) faultf(line int, format string, args ...any) {
	f.faults = append(f.faults, record.PlanFault{Line: line, Text: fmt.Sprintf(format, args...)})
}

// schema is the JSON of the first line's schema key. A native plan has none.
func (f *planFile) schema() string {
	if first := intake.FirstLine(f.lines); first >= 0 {
		return f.lines[first].Schema
	}
	return ""
}

func (f *planFile) foreign() bool { return f.schema() == strconv.Quote(record.ForeignSchema) }

// requireNative refuses the plans of other controllers.
func (f *planFile) requireNative() error {
	if f.schema() == "" {
		return nil
	}
	return fault.Usagef("%s is in the format %.60s, which another controller runs; git pdca does not translate it",
		f.path, f.schema())
}

// requireNoFaults refuses a plan with faults, and names the first few.
func (f *planFile) requireNoFaults() error {
	var errs []error
	slices.SortStableFunc(f.faults, func(a, b record.PlanFault) int { return a.Line - b.Line })
	for _, bad := range f.faults[:min(len(f.faults), 10)] {
		errs = append(errs, fmt.Errorf("%s:%d: %s", f.name(), bad.Line, bad.Text))
	}
	if len(errs) == 0 {
		return nil
	}
	return fault.Usagef("%w", errors.Join(errs...))
}

// documents reads the plan and what its tasks point at. A document's fault is given at the line of the
// first task that names it.
func (f *planFile) documents() record.Files {
	files := record.Files{f.path: f.text}
	for _, t := range f.Tasks {
		if _, seen := files[t.Document]; seen || t.Document == "" {
			continue
		}
		data, err := f.read(t.Document, record.MaxDocumentSize)
		files[t.Document] = data
		switch {
		case !isDocument(t.Document):
			// A file such as .env would be shown to agents, and pushed in the journal.
			f.faultf(t.Line, "desc points at %s, which is not a document such as a .md file", t.Document)
		case errors.Is(err, fs.ErrNotExist):
			text := "desc points at " + t.Document + ", which does not exist, so builders get only the desc"
			f.warnings = append(f.warnings, record.PlanFault{Line: t.Line, Text: text})
		case err != nil:
			f.faultf(t.Line, "%v", err)
		case len(data) > record.MaxDocumentSize || !utf8.Valid(data):
			f.faultf(t.Line, "%s is not UTF-8 text of at most %d KiB", t.Document, record.MaxDocumentSize>>10)
		}
	}
	maps.DeleteFunc(files, func(_ string, data []byte) bool { return data == nil })
	return files
}

// itemDocuments adds the other documents of the plan's work item, which may be on a branch that has not landed.
func (f *planFile) itemDocuments(root string, files record.Files) error {
	dir := record.LoopID(f.slug).Dir(root)
	names, err := fs.Glob(os.DirFS(f.checkout), dir+"/*.md")
	if err != nil {
		return fmt.Errorf("list the documents in %s: %w", dir, err)
	}
	for file := range f.journaled {
		names = append(names, file)
	}
	names = slices.AppendSeq(names, maps.Keys(f.committed))
	for _, file := range names {
		ofItem := path.Dir(file) == dir || f.committed[file] != nil
		if _, has := files[file]; has || !ofItem || !isDocument(file) || record.IsAnyRecord(root, file) {
			continue
		}
		data, err := f.read(file, record.MaxDocumentSize)
		if errors.Is(err, fs.ErrNotExist) {
			continue // The checkout has deleted it.
		}
		if err != nil {
			return err
		}
		files[file] = data
	}
	return nil
}

func isDocument(file string) bool {
	extensions := []string{".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".org"}
	return slices.Contains(extensions, strings.ToLower(path.Ext(file)))
}

// unbound lists the tiers of the plan that its preset does not bind.
func (f *planFile) unbound(p *load.Project) (faults []record.PlanFault) {
	seen := map[record.ModelTier]bool{}
	for _, t := range f.Tasks {
		if seen[t.Tier] || len(faults) > 0 && p.Config.Presets[f.Preset] == nil {
			continue
		}
		seen[t.Tier] = true
		if err := p.Config.CheckSeats(f.seats(&t)); err != nil {
			faults = append(faults, record.PlanFault{Line: t.Line, Text: err.Error()})
		}
	}
	return faults
}

// onBase returns the project whose target is the plan's base branch.
func (f *planFile) onBase(p *load.Project) (*load.Project, error) {
	base, err := p.Branch(f.Base)
	if fault.KindOf(err) == fault.Usage {
		f.faultf(intake.FirstLine(f.lines)+1, "base_branch: %v", err)
		return p, nil
	}
	p = p.Fork()
	p.Base = base
	return p, err
}

// Checked is what `plan check` found.
type Checked struct {
	output.Result
	File     string             `json:"file"`
	Faults   []record.PlanFault `json:"faults"`
	Warnings []record.PlanFault `json:"warnings"`
	// TaskCount and WaveCount are of the lines that could be read.
	TaskCount int `json:"task_count"`
	WaveCount int `json:"wave_count"`
}

func (f *planFile) checked() *Checked {
	slices.SortStableFunc(f.faults, func(a, b record.PlanFault) int { return a.Line - b.Line })
	waves := map[int]bool{}
	for _, t := range f.Tasks {
		waves[t.Wave] = true
	}
	return &Checked{
		File:      f.name(),
		Faults:    append([]record.PlanFault{}, f.faults...),
		Warnings:  append([]record.PlanFault{}, f.warnings...),
		TaskCount: len(f.Tasks),
		WaveCount: len(waves),
	}
}

// Check reports, by line, all that would make Run refuse a plan.
func Check(ctx context.Context, p *load.Project, slug, preset string) (*Checked, error) {
	f, err := findPlan(ctx, p, slug)
	if err != nil {
		return nil, err
	}
	if err := f.requireNative(); err != nil {
		return nil, err
	}
	if p, _, err = f.prepare(p, preset); err != nil {
		return nil, err
	}
	// If the project has no presets yet, an unbound tier is not the plan's fault.
	if len(p.Config.Presets) == 0 && preset == "" {
		f.warnings = append(f.warnings, f.unbound(p)...)
	} else {
		f.faults = append(f.faults, f.unbound(p)...)
	}
	if len(f.faults) > 0 {
		reason := fmt.Sprintf("%s has %s", f.name(), phrase.Count(len(f.faults), "fault"))
		err = &fault.Error{Kind: fault.Held, Err: &verdict.Stop{Reason: reason}}
	}
	return f.checked(), err
}

// prepare adds the faults that only the repository shows, and returns the
// project on the plan's base and the plan's documents.
func (f *planFile) prepare(p *load.Project, preset string) (*load.Project, record.Files, error) {
	p, err := f.onBase(p)
	if err != nil {
		return nil, nil, err
	}
	f.tree, f.Base, f.Preset = p.Base.Tip.Tree, p.Base.Name, cmp.Or(preset, f.Preset, p.Config.Driver.Preset)
	documents := f.documents()
	f.readContracts(documents)
	f.checkQuestions()
	return p, documents, f.itemDocuments(p.Root(), documents)
}
