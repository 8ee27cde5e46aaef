package forge_test

import (
	"net/url"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/forge"
)

func FuzzParseRepo(f *testing.F) {
	for _, seed := range []string{"acme/app", "../..", "a/b/c", "a/b?c", "a/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		repo, err := forge.ParseRepo(s)
		if err == nil &&
			(repo.String() != s || url.PathEscape(repo.Owner)+"/"+url.PathEscape(repo.Name) != s || repo.Name == "..") {
			t.Errorf("%q is read as %+v", s, repo)
		}
	})
}
