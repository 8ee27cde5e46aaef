package gitstate

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Cache keeps, between runs, answers that object ids fully determine. Losing it costs only time,
// so failing to read or write it is not an error. It is not safe for concurrent writes.
type Cache[V any] struct {
	file string
	// stamp covers this build and what all entries depend on.
	stamp   record.Digest
	entries map[string]V
	changed bool
}

// OpenCache reads a cache, which is empty if this build or anything that it depends on has changed.
func OpenCache[V any](r *Repo, name string, depends ...string) *Cache[V] {
	c := &Cache[V]{file: filepath.Join(r.StateDir(), "cache", name)}
	c.stamp = record.NewFields("cache").Add(depends...).Add(buildStamp()).Digest()
	c.entries = readEntries[V](c.file, c.stamp)
	return c
}

// A cache's file is a gob stream: a cacheHeader, and then each cacheEntry. As one value, it would be
// in memory three times over while it is read.
type (
	cacheHeader struct {
		Stamp   record.Digest
		Entries int
	}
	cacheEntry[V any] struct {
		Key   string
		Value V
	}
)

// readEntries returns none for a file that is absent, damaged or has another stamp.
func readEntries[V any](file string, stamp record.Digest) map[string]V {
	entries := map[string]V{}
	f, err := os.Open(file)
	if err != nil {
		return entries
	}
	defer f.Close()
	stream := gob.NewDecoder(bufio.NewReaderSize(f, 64<<10))
	var header cacheHeader
	if err := stream.Decode(&header); err != nil {
		return entries
	}
	if header.Stamp != stamp {
		return entries
	}
	for range header.Entries {
		var entry cacheEntry[V]
		if err := stream.Decode(&entry); err != nil {
			return map[string]V{}
		}
		entries[entry.Key] = entry.Value
	}
	return entries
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
	_, ok := c.entries[key]
	return ok
}

// Get returns a key's value, or the zero value.
func (c *Cache[V]) Get(key string) V { return c.entries[key] }

// Put sets a key's value.
func (c *Cache[V]) Put(key string, value V) {
	c.entries[key] = value
	c.changed = true
}

// Drop removes a key.
func (c *Cache[V]) Drop(key string) { delete(c.entries, key) }

// Save writes the cache if anything was put. Only the given keys are written,
// so the file never grows past its job.
func (c *Cache[V]) Save(keep ...string) {
	if !c.changed {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(keep), func(key string) bool { return !c.Has(key) })
	var data bytes.Buffer
	stream := gob.NewEncoder(&data)
	if err := stream.Encode(cacheHeader{c.stamp, len(kept)}); err != nil {
		return
	}
	for _, key := range kept {
		if err := stream.Encode(cacheEntry[V]{key, c.Get(key)}); err != nil {
			return
		}
	}
	_ = atomicfile.WritePrivate(c.file, data.Bytes())
}
