package driver

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// cache keeps answers that object ids fully determine. Losing it costs only
// time, so failing to read or write it is not an error.
type cache[V any] struct {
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

func openCache[V any](p *Project, name string, depends ...string) *cache[V] {
	stamp := record.NewFields("cache").Add(depends...)
	if exe, err := os.Executable(); err == nil {
		if info, err := os.Stat(exe); err == nil {
			stamp = stamp.Add(fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	c := &cache[V]{file: filepath.Join(p.Repo.StateDir(), "cache", name)}
	data, err := os.ReadFile(c.file)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&c.old) != nil || c.old.Stamp != stamp.Digest() {
		c.old = cached[V]{}
	}
	c.used = cached[V]{Stamp: stamp.Digest(), Entries: make(map[string]V, len(c.old.Entries))}
	return c
}

// has reports whether the key was saved or put, and if so makes it one to get.
func (c *cache[V]) has(key string) bool {
	if value, ok := c.old.Entries[key]; ok {
		c.used.Entries[key] = value
	}
	_, ok := c.used.Entries[key]
	return ok
}

func (c *cache[V]) get(key string) V { return c.used.Entries[key] }

func (c *cache[V]) put(key string, value V) { c.used.Entries[key], c.changed = value, true }

func (c *cache[V]) drop(key string) { delete(c.used.Entries, key) }

func (c *cache[V]) save() {
	var data bytes.Buffer
	if c.changed && gob.NewEncoder(&data).Encode(c.used) == nil {
		_ = gitstate.WriteState(c.file, data.Bytes())
	}
}
