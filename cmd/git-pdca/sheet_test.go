package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/present"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

func init() {
	scriptPrograms["print-sheet"] = func() {
		if err := printSheet(context.Background(), os.Args[1], os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

// printSheet prints as JSON what every front end draws of a loop for a person, and under "more" its first file's top.
func printSheet(ctx context.Context, loop, person string) error {
	repo, err := gitstate.Open(ctx)
	if err != nil {
		return err
	}
	defer repo.Close()
	p, err := load.Open(repo, load.Options{})
	if err != nil {
		return err
	}
	l, err := p.Loop(ctx, loop)
	if err != nil {
		return err
	}
	v, err := l.Load(ctx)
	if err != nil {
		return err
	}
	var printed struct {
		*sheet.Sheet
		More []diff.Line `json:"more"`
	}
	if printed.Sheet, err = present.Sheet(ctx, v, present.Options{Person: person}); err != nil {
		return err
	}
	if printed.More, err = present.Lines(v, printed.Sheet, printed.Files[0].New, 1, 2); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(printed)
}
