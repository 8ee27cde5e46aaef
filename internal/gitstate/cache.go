package gitstate

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Cache keeps, between runs, answers that object ids fully determine. Losing it costs only time,
// so failing to read or write it is not an error. It is not safe for concurrent writes.
type Cache[V any] struct {
	file    string
	content cacheFile[V]
	changed bool
}

type cacheFile[V any] struct {
	// Stamp covers this build and what all entries depend on.
	Stamp   record.Digest
	Entries map[string]V
}

// OpenCache reads a cache, which is empty if this build or anything that it depends on has changed.
func OpenCache[V any](r *Repo, name string, depends ...string) *Cache[V] {
	c := &Cache[V]{file: filepath.Join(r.StateDir(), "cache", name)}
	stamp := record.NewFields("cache").Add(depends...).Add(buildStamp()).Digest()
	c.content = readCacheFile[V](c.file)
	if c.content.Stamp != stamp || c.content.Entries == nil {
		c.content = cacheFile[V]{Stamp: stamp, Entries: map[string]V{}}
	}
	return c
}

// readCacheFile returns the zero value for a file that is absent or damaged.
func readCacheFile[V any](file string) cacheFile[V] {
	data, err := os.ReadFile(file)
	if err != nil {
		return cacheFile[V]{}
	}
	var content cacheFile[V]
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&content); err != nil {
		return cacheFile[V]{}
	}
	return content
}

// buildStamp tells this executable from the one before an upgrade.
func buildStamp() string {
	exe, err := os.Executable()
	if err != nil {
		return ""
	}
	info, err := os.Stat(exe)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Has reports whether a key has a value.
func (c *Cache[V]) Has(key string) bool {
	_, ok := c.content.Entries[key]
	return ok
}

// Get returns a key's value, or the zero value.
func (c *Cache[V]) Get(key string) V { return c.content.Entries[key] }

// Put sets a key's value.
func (c *Cache[V]) Put(key string, value V) {
	c.content.Entries[key] = value
	c.changed = true
}

// Drop removes a key.
func (c *Cache[V]) Drop(key string) { delete(c.content.Entries, key) }

// Save writes the cache if anything was put. Only the given keys are written,
// so the file never grows past its job.
func (c *Cache[V]) Save(keep ...string) {
	if !c.changed {
		return
	}
	kept := cacheFile[V]{Stamp: c.content.Stamp, Entries: make(map[string]V, len(keep))}
	for _, key := range keep {
		if value, ok := c.content.Entries[key]; ok {
			kept.Entries[key] = value
		}
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(kept); err != nil {
		return
	}
	_ = atomicfile.WritePrivate(c.file, data.Bytes())
}
