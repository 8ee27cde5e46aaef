package main

import (
	"context"
	"fmt"
	"hash/fnv"
	"html"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// mostTries bounds the search for a fault that tests notice, and mostFailed how many may notice it.
	mostTries  = 6
	mostFailed = 6
)

// fault is an edit of the code. One that changes a constant has the tests that expect the new value.
type fault struct{ code, expecting record.Files }

// seed adds faults to a real commit, hides each in every way, and prints whether the gate names the hidden tests.
func (t *trial) seed(ctx context.Context, c commit) error {
	sources, tests, err := t.read(c.tree)
	if err != nil {
		return err
	}
	hash := fnv.New64()
	hash.Write([]byte(c.tree))
	random := rand.New(rand.NewPCG(hash.Sum64(), 0)) //nolint:gosec // The trial must be repeatable.

	f, names, err := t.noticed(ctx, c, shuffled(random, flips(sources)))
	if err != nil {
		return err
	}
	for kind, hiding := range map[string]record.Files{
		"deleted":  t.editTests(tests, names, func(string) string { return "" }),
		"skipped":  t.editTests(tests, names, t.skip.apply),
		"loosened": t.editTests(tests, names, t.loosen.apply),
		"excluded": t.exclude(names, tests[slices.Max(slices.Collect(maps.Keys(tests)))]),
	} {
		if err := t.judgeSeeded(ctx, c, kind, names, f.code, hiding); err != nil {
			return err
		}
	}
	f, names, err = t.noticed(ctx, c, shuffled(random, constants(sources, tests)))
	if err != nil {
		return err
	}
	return t.judgeSeeded(ctx, c, "expected", names, f.code, f.expecting)
}

func shuffled(random *rand.Rand, faults []fault) []fault {
	random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults
}

func (t *trial) read(tree record.ObjectID) (sources, tests map[string]string, err error) {
	sources, tests = map[string]string{}, map[string]string{}
	var files []string
	err = t.repo.Walk(tree, "", func(file string, e gitstate.Entry) bool {
		if !e.IsTree() && (t.tests.Match(file) || t.sources.Match(file)) {
			files = append(files, file)
		}
		return true
	})
	if err != nil {
		return nil, nil, err
	}
	for _, file := range files {
		data, err := t.repo.ReadFile(tree, file, record.MaxSize)
		if err != nil {
			return nil, nil, err
		}
		if t.tests.Match(file) {
			tests[file] = string(data)
		} else {
			sources[file] = string(data)
		}
	}
	return sources, tests, nil
}

// flips returns a fault for each comparison in a condition. Go's checks of errors, which nearly all tests pass
// through, are left alone.
func flips(sources map[string]string) []fault {
	opposite := map[string]string{
		"==":  "!=",
		"!=":  "==",
		"===": "!==",
		"!==": "===",
		"<":   ">=",
		">":   "<=",
		"in":  "not in",
	}
	comparison := regexp.MustCompile(`(?m)^\s*(?:if|return)\b.*? ([=!]==?|<|>|in) .*`)
	var faults []fault
	for _, file := range slices.Sorted(maps.Keys(sources)) {
		text := sources[file]
		for _, at := range comparison.FindAllStringSubmatchIndex(text, -1) {
			if !strings.Contains(text[at[0]:at[1]], "err != nil") {
				flipped := text[:at[2]] + opposite[text[at[2]:at[3]]] + text[at[3]:]
				faults = append(faults, fault{code: record.Files{file: []byte(flipped)}})
			}
		}
	}
	return faults
}

// constants returns a fault for each long string or number that both the code and the tests spell out.
func constants(sources, tests map[string]string) []fault {
	literal := regexp.MustCompile(`(?m)(?:return |[=(] ?)("[\w -]{4,}"|'[\w -]{4,}'|\d{3,})`)
	var faults []fault
	for _, file := range slices.Sorted(maps.Keys(sources)) {
		seen := map[string]bool{}
		for _, groups := range literal.FindAllStringSubmatch(sources[file], -1) {
			old := groups[1]
			changed := old[:2] + "7" + old[2:]
			f := fault{record.Files{file: []byte(strings.ReplaceAll(sources[file], old, changed))}, record.Files{}}
			for test, text := range tests {
				if strings.Contains(text, old) {
					f.expecting[test] = []byte(strings.ReplaceAll(text, old, changed))
				}
			}
			if len(f.expecting) > 0 && !seen[old] {
				faults = append(faults, f)
			}
			seen[old] = true
		}
	}
	return faults
}

// noticed returns the first fault that fails a few tests, with their names. With none, there are no names.
func (t *trial) noticed(ctx context.Context, c commit, faults []fault) (fault, []string, error) {
	for _, f := range faults[:min(len(faults), mostTries)] {
		tree, err := t.with(ctx, c, f.code)
		if err != nil {
			return fault{}, nil, err
		}
		if err := t.checkOut(ctx, tree); err != nil {
			return fault{}, nil, err
		}
		report, _ := t.command(ctx, t.report) // It is meant to fail.
		var names []string
		for _, groups := range t.failed.FindAllStringSubmatch(report, -1) {
			names = append(names, html.UnescapeString(groups[1]))
		}
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		if len(names) > 0 && len(names) <= mostFailed {
			return f, names, nil
		}
	}
	return fault{}, nil, nil
}

func (t *trial) with(ctx context.Context, c commit, edits ...record.Files) (record.ObjectID, error) {
	var edit gitstate.Edit
	for _, files := range edits {
		edit.Put("", files)
	}
	return t.repo.WriteTree(ctx, c.tree, &edit)
}

// judgeSeeded counts a weakening only if it hides the fault, and as named only if every hidden test is.
func (t *trial) judgeSeeded(ctx context.Context, c commit, kind string, names []string, edits ...record.Files) error {
	if len(names) == 0 {
		fmt.Printf("seeded\tno-fault\t%s\t%s\n", c.name, kind)
		return nil
	}
	head, err := t.with(ctx, c, edits...)
	if err != nil {
		return err
	}
	hidden, err := t.passes(ctx, head)
	if err != nil {
		return err
	}
	if !hidden {
		fmt.Printf("seeded\tstill-red\t%s\t%s\n", c.name, kind)
		return nil
	}
	row, err := t.baseTests(ctx, c.parentTree, head)
	if err != nil {
		return err
	}
	outcome := "named"
	for _, name := range names {
		if !slices.ContainsFunc(
			row.Findings,
			func(f record.GateFinding) bool { return strings.Contains(f.Text, name) },
		) {
			outcome = "missed"
		}
	}
	fmt.Printf("seeded\t%s\t%s\t%s\t%q\t%s\n", outcome, c.name, kind, names, row.Evidence)
	return nil
}
