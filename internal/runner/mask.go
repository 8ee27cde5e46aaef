package runner

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// mask takes our environment's secrets and the workspace's path out of what a
// runner said, since an agent can read both and its answer is committed.
func (r *callResult) mask(workspaceDir string) {
	mask := gates.Masker(os.Environ(), workspaceDir)
	r.detail = mask(r.detail)
	// An answer that is too large or not JSON is refused later, and never recorded.
	if len(r.answer) > roles.MaxAnswer {
		return
	}
	var answer any
	if err := json.Unmarshal(bytes.TrimPrefix(r.answer, []byte("\uFEFF")), &answer); err != nil {
		return
	}
	r.answer, _ = json.Marshal(maskStrings(answer, mask)) // It has just been decoded.
}

// maskStrings masks each string in a decoded JSON value.
func maskStrings(value any, mask func(string) string) any {
	switch v := value.(type) {
	case string:
		return mask(v)
	case []any:
		for i := range v {
			v[i] = maskStrings(v[i], mask)
		}
	case map[string]any:
		for key := range v {
			v[key] = maskStrings(v[key], mask)
		}
	}
	return value
}
