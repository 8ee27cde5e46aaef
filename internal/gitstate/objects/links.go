package objects

import (
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// maxHops is as many links as Linux follows in one path.
	maxHops = 40
	// maxLink is the longest path that a link can hold.
	maxLink = 4096

	modeLink record.Mode = "120000"
)

// place is an entry and its path from the root.
type place struct {
	path string
	Entry
}

// linkedFrom returns what the symbolic links at or below some places lead to,
// and what the links there lead to in turn, in path order.
func (s *Store) linkedFrom(root record.ObjectID, from []place) ([]place, error) {
	var reached []place
	seen := map[string]bool{}
	for len(from) > 0 {
		links, err := s.linksIn(from)
		if err != nil {
			return nil, err
		}
		from = nil
		for _, link := range links {
			met, err := s.follow(root, link)
			if err != nil {
				return nil, err
			}
			// The first is the link itself.
			for _, p := range met[1:] {
				if seen[p.path] {
					continue
				}
				seen[p.path] = true
				reached = append(reached, p)
				if p.IsTree() {
					from = append(from, p)
				}
			}
		}
	}
	slices.SortFunc(reached, func(a, b place) int { return strings.Compare(a.path, b.path) })
	return reached, nil
}

// linksIn lists the paths of the symbolic links at or below some places.
func (s *Store) linksIn(places []place) ([]string, error) {
	var links []string
	trees := make([]record.ObjectID, len(places))
	for i, p := range places {
		trees[i] = p.treeID()
		if p.Mode == modeLink {
			links = append(links, p.path)
		}
	}
	err := s.WalkAll(trees, func(i int, file string, e Entry) bool {
		if e.Mode == modeLink {
			links = append(links, path.Join(places[i].path, file))
		}
		return true
	})
	return links, err
}

// follow resolves a path name by name, as the system would in a checkout. It
// returns the links on the way and the entry at the end, whose path is "." for
// the root. A path that leaves the tree, or leads to nothing, has no such entry.
func (s *Store) follow(root record.ObjectID, file string) ([]place, error) {
	var met []place
	at, names := place{".", Entry{Mode: ModeTree, ID: root}}, strings.Split(file, "/")
	// A file ends the way, and so does a submodule, whose id covers all below it.
	for len(names) > 0 && at.IsTree() {
		next, err := s.placeAt(root, path.Join(at.path, names[0]))
		if err != nil {
			return nil, err
		}
		names = names[1:]
		if next.ID == "" || len(met) == maxHops {
			return met, nil
		}
		if next.Mode != modeLink {
			at = next
			continue
		}
		met = append(met, next)
		target, err := s.Blob(next.ID, maxLink)
		if err != nil {
			return nil, err
		}
		if path.IsAbs(string(target)) {
			return met, nil
		}
		names = append(strings.Split(string(target), "/"), names...)
	}
	return append(met, at), nil
}

// placeAt looks up a clean path. Above the root there is nothing.
func (s *Store) placeAt(root record.ObjectID, file string) (place, error) {
	switch file {
	case ".":
		return place{file, Entry{Mode: ModeTree, ID: root}}, nil
	case "..":
		return place{}, nil
	}
	entry, err := s.Lookup(root, file)
	return place{file, entry}, err
}
