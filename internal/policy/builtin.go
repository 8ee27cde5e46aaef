package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	builtinOpenLoops = "open_loops"

	// maxSaid bounds an extension's findings and its notes, and maxText each of them.
	maxSaid = 100
	maxText = 2000
)

// arguments are those of one call from Starlark to a builtin.
type arguments struct {
	thread *starlark.Thread
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

func (a arguments) unpack(pairs ...any) error {
	return starlark.UnpackArgs(a.name, a.args, a.kwargs, pairs...)
}

func builtin(name string, call func(arguments) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(
		name,
		func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return call(arguments{thread, name, args, kwargs})
		},
	)
}

// builtins are all that an extension can call, beside the language's own.
func (r *run) builtins() starlark.StringDict {
	all := starlark.StringDict{}
	for name, call := range map[string]func(arguments) (starlark.Value, error){
		"hold": r.hold, "finding": r.finding, "match": match, builtinOpenLoops: r.openLoops,
		meterCall: r.meter.call, meterBinary: r.meter.binary, meterAssign: r.meter.assign, meterValue: r.meter.value,
	} {
		all[name] = builtin(name, call)
	}
	return all
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxText)], "") }

func (r *run) note(text string) {
	if len(r.verdict.Notes) < maxSaid {
		r.verdict.Notes = append(r.verdict.Notes, r.file+": "+clip(text))
	}
}

// hold is hold(reason, advice?).
func (r *run) hold(a arguments) (starlark.Value, error) {
	reason, advice := "", "Meet the rule in "+r.file+"."
	if err := a.unpack("reason", &reason, "advice?", &advice); err != nil {
		return nil, err
	}
	if strings.TrimSpace(reason) == "" {
		return nil, errors.New("hold: it has no reason")
	}
	r.verdict.add(Verdict{Hold: &Hold{Reason: r.file + ": " + clip(reason), Assignment: clip(advice)}})
	return starlark.None, nil
}

// finding is finding(text, kind?, evidence?).
func (r *run) finding(a arguments) (starlark.Value, error) {
	text, kind, evidence := "", string(record.Human), r.file
	if err := a.unpack("text", &text, "kind?", &kind, "evidence?", &evidence); err != nil {
		return nil, err
	}
	switch {
	case kind != string(record.Human) && kind != string(record.Impl):
		return nil, fmt.Errorf(`finding: kind is %q, not "human" or "impl"`, kind)
	case strings.TrimSpace(text) == "":
		return nil, errors.New("finding: it has no text")
	}
	// Many files can each earn a finding, and that is no fault of the policy.
	if len(r.verdict.Findings) > maxSaid {
		return starlark.None, nil
	}
	if len(r.verdict.Findings) == maxSaid {
		text = fmt.Sprintf("%s raised more findings than the %d that are shown", r.file, maxSaid)
		kind, evidence = string(record.Human), r.file
	}
	key := string(record.NewFields("extension").Add(r.file, kind, text, evidence))
	r.verdict.Findings = append(
		r.verdict.Findings,
		record.NewFinding(record.Source("policy:"+path.Base(r.file)), key, record.FindingKind(kind), clip(text),
			clip(evidence)),
	)
	return starlark.None, nil
}

// match is match(path, pattern).
func match(a arguments) (starlark.Value, error) {
	var file, pattern string
	if err := a.unpack("path", &file, "pattern", &pattern); err != nil {
		return nil, err
	}
	// Such a pattern would quietly match nothing.
	if !doublestar.ValidatePattern(pattern) || strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "./") {
		return nil, fmt.Errorf(
			"match: %q is a bad pattern; write it from the repository's root, such as src/**",
			pattern,
		)
	}
	return starlark.Bool(config.Globs{pattern}.Match(file)), nil
}

// openLoops is open_loops(). If the ledger does not know this loop yet, it comes
// last, which is where its first report will put it.
func (r *run) openLoops(a arguments) (starlark.Value, error) {
	if err := a.unpack(); err != nil {
		return nil, err
	}
	ids := r.loop.OpenLoops
	if !slices.Contains(ids, r.loop.ID) {
		ids = append(slices.Clone(ids), r.loop.ID)
	}
	return list(ids), nil
}

func list[S ~string](items []S) *starlark.List {
	values := make([]starlark.Value, len(items))
	for i, item := range items {
		values[i] = starlark.String(item)
	}
	return starlark.NewList(values)
}

// loopValue is the argument of check.
func loopValue(l *Loop) starlark.Value {
	var (
		added, deleted []string
		reviews        []record.Role
	)
	for _, f := range l.Change {
		if f.Old == "" {
			added = append(added, f.Path)
		} else if f.New == "" {
			deleted = append(deleted, f.Path)
		}
	}
	for _, review := range l.Reviews {
		reviews = append(reviews, review.Role)
	}
	gates := starlark.NewDict(len(l.Gates.Rows))
	for _, row := range l.Gates.Rows {
		_ = gates.SetKey(starlark.String(row.ID), starlark.String(row.Result)) // A string can always be a key.
	}
	return starlarkstruct.FromStringDict(starlark.String("loop"), starlark.StringDict{
		"id": starlark.String(
			l.ID,
		),
		"target":  starlark.String(l.Target),
		"attempt": starlark.MakeInt(l.AttemptNumber()),
		"builder": starlark.String(l.runner(record.Builder)),
		"gates":   gates,
		"reviews": list(reviews),
		"paths":   list(l.Change.Paths()),
		"added":   list(added),
		"deleted": list(deleted),
		"field": builtin("field", func(a arguments) (starlark.Value, error) {
			var label string
			if err := a.unpack("label", &label); err != nil {
				return nil, err
			}
			return starlark.String(l.Brief.Get(record.Field(label))), nil
		}),
	})
}
