package record

import "strings"

// Scope tells the record files of one loop and its work item from the rest of a tree.
type Scope struct{ bundle, item string }

// ScopeOf returns the scope of a loop. The zero Scope holds no records.
func ScopeOf(root string, id LoopID) Scope {
	return Scope{bundle: id.Dir(root), item: id.Item().Dir(root)}
}

// IsRecord reports whether the entry at file is one of the scope's records.
// Only a regular, non-executable file can be.
func (s Scope) IsRecord(file string, mode Mode) bool {
	if mode != ModeFile || s.bundle == "" {
		return false
	}
	if name, ok := strings.CutPrefix(file, s.bundle+"/"); ok {
		return IsRecordFile(name)
	}
	name, ok := strings.CutPrefix(file, s.item+"/")
	return ok && IsRecordFile(name)
}

// Encloses reports whether records can lie anywhere below dir.
func (s Scope) Encloses(dir string) bool {
	if s.bundle == "" {
		return false
	}
	if within(s.bundle, dir) {
		return true
	}
	if name, ok := strings.CutPrefix(dir, s.bundle+"/"); ok {
		return IsRecordDir(name)
	}
	name, ok := strings.CutPrefix(dir, s.item+"/")
	return ok && IsRecordDir(name)
}

// OnlyWayDown returns the one name that leads to records from a directory above
// the work item's, given with its trailing slash. It is "" anywhere else.
func (s Scope) OnlyWayDown(prefix string) string {
	rest, above := strings.CutPrefix(s.item, prefix)
	if !above {
		return ""
	}
	name, _, _ := strings.Cut(rest, "/")
	return name
}

// within reports whether file is dir or lies below it.
func within(file, dir string) bool {
	return strings.HasPrefix(file, dir) && (len(file) == len(dir) || file[len(dir)] == '/')
}
