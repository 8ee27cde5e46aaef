package load

import (
	"sync"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// outlineCache keeps parsed documents by their blobs, for the work items of one
// listing. A nil one keeps nothing, so the verdict on a single item never reads it.
type outlineCache struct {
	repo *gitstate.Repo
	mu   sync.Mutex
	// saved is read on first use, since finished items need no outline.
	saved *gitstate.Cache[*record.Outline]
	// used lists the keys that are worth keeping.
	used []string
}

// get returns a blob's outline, or nil.
func (c *outlineCache) get(blob record.ObjectID) *record.Outline {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.saved == nil {
		c.saved = gitstate.OpenCache[*record.Outline](c.repo, "outlines")
	}
	c.used = append(c.used, string(blob))
	return c.saved.Get(string(blob))
}

// put follows a get of the same blob.
func (c *outlineCache) put(blob record.ObjectID, outline *record.Outline) {
	if c == nil || outline == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.saved.Put(string(blob), outline)
}

func (c *outlineCache) save() {
	if c != nil && c.saved != nil {
		c.saved.Save(c.used...)
	}
}
