package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// validator checks the values below one key and keeps the first problem.
type validator struct {
	key     []string
	problem *problem
}

type problem struct {
	key  []string
	text string
}

// at returns the validator of a key below this one.
func (v *validator) at(key ...string) *validator {
	return &validator{key: slices.Concat(v.key, key), problem: v.problem}
}

func (v *validator) index(i int) *validator { return v.at(strconv.Itoa(i)) }

// errorf reports a problem in a sentence whose subject is the key.
func (v *validator) errorf(format string, args ...any) {
	if v.problem.text != "" {
		return
	}
	// The index of a table is left out of its name, since the line says which it is.
	isIndex := func(part string) bool { return strings.Trim(part, "0123456789") == "" }
	named := slices.DeleteFunc(slices.Clone(v.key), isIndex)
	*v.problem = problem{key: v.key, text: strings.Join(named, ".") + " " + fmt.Sprintf(format, args...)}
}

func (v *validator) require(key, value string) {
	if strings.TrimSpace(value) == "" {
		v.at(key).errorf("is required")
	}
}

func (v *validator) between(key string, value, least, most int) {
	if value < least || value > most {
		v.at(key).errorf("must be from %d to %d", least, most)
	}
}

func (v *validator) globs(key string, patterns []string) {
	for _, p := range patterns {
		badStart := p == "" || strings.HasPrefix(p, "/") || strings.HasPrefix(p, "./") || strings.HasPrefix(p, "!")
		if badStart || strings.Contains(p, `\`) || strings.Contains(p, "../") || !doublestar.ValidatePattern(p) {
			v.at(key).errorf("has the bad pattern %q; write it from the repository's root, such as src/**", p)
		}
	}
}

func oneOf[S ~string](v *validator, key string, value S, allowed ...S) {
	if !slices.Contains(allowed, value) {
		v.at(key).errorf("cannot be %q%s", value, suggest.Hint(value, allowed))
	}
}
