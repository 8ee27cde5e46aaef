package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/present"
	"github.com/git-pdca/gh-pdca/internal/hosted"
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
// A number names a pull request.
func printSheet(ctx context.Context, loop, person string) error {
	repo, err := gitstate.Open(ctx)
	if err != nil {
		return err
	}
	defer repo.Close()
	p, err := load.Open(repo, load.Options{Connector: github.Connector{}})
	if err != nil {
		return err
	}
	var pull hosted.Address
	if number, err := strconv.Atoi(loop); err == nil {
		loop, pull.Number = "", number
	}
	l, err := hosted.Addressed(ctx, p, loop, pull)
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
