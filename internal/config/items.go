package config

import (
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Items is the [items] table.
type Items struct {
	MaxDrafts int               `toml:"max_drafts" doc:"Answers that the writer may give for each decision by a person, before a work item escalates."`
	Assign    string            `toml:"assign" doc:"Shell command that gets an assignment on standard input, from graph advance --deliver."`
	Checkouts map[string]string `toml:"checkouts" doc:"Where other repositories are checked out, for verification: \"owner/repo\" = a path from this one's root."`
}

func defaultItems() Items { return Items{MaxDrafts: 4} }

func (i *Items) validate(v *validator) {
	v.between("max_drafts", i.MaxDrafts, 1, 100)
	for _, repo := range slices.Sorted(maps.Keys(i.Checkouts)) {
		if !record.IsRepo(repo) {
			v.at("checkouts", repo).errorf(`must be named "owner/repo"`)
		}
		v.at("checkouts").require(repo, i.Checkouts[repo])
	}
}
