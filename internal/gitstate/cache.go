package gitstate

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Cache keeps answers that object ids fully determine. Losing it costs only
// time, so failing to read or write it is not an error.
type Cache[V any] struct {
	file string
	// old is what was read, and used is what this run asked for or added.
	// Only used is saved, so the file never grows past its job.
	old, used cached[V]
	changed   bool
}

type cached[V any] struct {
	// Stamp covers this build and what all entries depend on.
	Stamp   record.Digest
	Entries map[string]V
}

// OpenCache reads a cache, which is empty if this build or anything that it depends on has changed.
func OpenCache[V any](r *Repo, name string, depends ...string) *Cache[V] {
	stamp := record.NewFields("cache").Add(depends...)
	if exe, err := os.Executable(); err == nil {
		if info, err := os.Stat(exe); err == nil {
			stamp = stamp.Add(fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	c := &Cache[V]{file: filepath.Join(r.StateDir(), "cache", name)}
	data, err := os.ReadFile(c.file)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&c.old) != nil || c.old.Stamp != stamp.Digest() {
		c.old = cached[V]{}
	}
	c.used = cached[V]{Stamp: stamp.Digest(), Entries: make(map[string]V, len(c.old.Entries))}
	return c
}

// Has reports whether the key was saved or put, and if so makes it one to get.
func (c *Cache[V]) Has(key string) bool {
	if value, ok := c.old.Entries[key]; ok {
		c.used.Entries[key] = value
	}
	_, ok := c.used.Entries[key]
	return ok
}

// Get returns a value that Has has found, or that was put.
func (c *Cache[V]) Get(key string) V { return c.used.Entries[key] }

// Put sets a value.
func (c *Cache[V]) Put(key string, value V) { c.used.Entries[key], c.changed = value, true }

// Drop keeps a key from being saved.
func (c *Cache[V]) Drop(key string) { delete(c.used.Entries, key) }

// Save writes what this run has used, if it added anything.
func (c *Cache[V]) Save() {
	var data bytes.Buffer
	if c.changed && gob.NewEncoder(&data).Encode(c.used) == nil {
		_ = WriteState(c.file, data.Bytes())
	}
}
