package driver

import (
	"sync"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// outlineCache keeps outlines by their blobs, for listings. A nil one keeps nothing.
type outlineCache struct {
	project *Project
	mu      sync.Mutex
	// saved is read on first use, since finished items need no outline.
	saved *gitstate.Cache[*record.Outline]
	asked []string
}

func (c *outlineCache) get(blob record.ObjectID) *record.Outline {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.saved == nil {
		c.saved = gitstate.OpenCache[*record.Outline](c.project.Repo, "outlines")
	}
	c.asked = append(c.asked, string(blob))
	return c.saved.Get(string(blob))
}

// put follows a get of the same blob.
func (c *outlineCache) put(blob record.ObjectID, o *record.Outline) {
	if c != nil && o != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.saved.Put(string(blob), o)
	}
}

func (c *outlineCache) save() {
	if c != nil && c.saved != nil {
		c.saved.Save(c.asked...)
	}
}
