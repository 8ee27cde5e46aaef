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
func (c *call) mask() {
	mask := gates.Masker(os.Environ(), c.Workspace.Dir)
	c.detail = mask(c.detail)
	var answer any
	// What cannot be read here is refused later, and never recorded.
	if len(c.answer) <= roles.MaxAnswer && json.Unmarshal(bytes.TrimPrefix(c.answer, []byte("\uFEFF")), &answer) == nil {
		c.answer, _ = json.Marshal(maskStrings(answer, mask)) // It has just been decoded.
	}
}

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
