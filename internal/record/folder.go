package record

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// FieldFolder names, in a work item's brief, the folder in which another tool keeps its documents.
const FieldFolder Field = "Documents folder"

// Folder is where a work item's documents are. The zero Folder is the item's own directory.
type Folder struct {
	Dir    string
	Layout *Layout
}

// FolderAt returns the folder that a directory is by one of the Layouts, or the zero Folder.
func FolderAt(dir string) Folder {
	parent, name := path.Split(dir)
	if !fs.ValidPath(dir) || !IsName(name) || strings.Contains("/"+strings.ToLower(dir), "/.git/") {
		return Folder{}
	}
	for i := range Layouts {
		l := &Layouts[i]
		fits := name != l.Archive && (!l.Numbered || withoutNumber(name) != name)
		if fits && strings.HasSuffix("/"+parent, "/"+l.Parent+"/") {
			return Folder{Dir: dir, Layout: l}
		}
	}
	return Folder{}
}

// FolderAround returns the outermost folder that has a file among its documents, or the zero Folder.
func FolderAround(file string) Folder {
	for i, c := range file {
		if c != '/' {
			continue
		}
		if f := FolderAt(file[:i]); f.Has(file) {
			return f
		}
	}
	return Folder{}
}

// FolderOf returns the folder that a work item's brief names.
func FolderOf(id LoopID, brief *Brief) (Folder, error) {
	dir := strings.Trim(brief.Get(FieldFolder), "`")
	if dir == "" {
		return Folder{}, nil
	}
	f := FolderAt(path.Clean(dir))
	if f.IsOwn() {
		return Folder{}, fmt.Errorf("%q is not a feature's folder, such as specs/001-%s, .kiro/specs/%[2]s "+
			"or openspec/changes/%[2]s", dir, id)
	}
	if !slices.Contains(f.Items(), id) {
		return Folder{}, fmt.Errorf("the work item of %s takes its name from that folder: call it %s", f.Dir,
			f.Items()[0])
	}
	return f, nil
}

// IsOwn reports whether the documents are in the item's own directory.
func (f Folder) IsOwn() bool { return f.Layout == nil }

// Items lists the ids that the folder's work item can have, so that a path alone leads to its item.
func (f Folder) Items() []LoopID {
	if f.IsOwn() {
		return nil
	}
	name := path.Base(f.Dir)
	return slices.Compact([]LoopID{LoopID(withoutNumber(name)), LoopID(name)})
}

// withoutNumber gives "login" for "001-login", and for a time such as "20260319-143022-login".
func withoutNumber(name string) string {
	const maxNumbers = 2
	for i := range maxNumbers {
		number, rest, _ := strings.Cut(name, "-")
		if strings.Trim(number, "0123456789") != "" || !IsName(rest) || i > 0 && len(number) != len("150405") {
			break
		}
		name = rest
	}
	return name
}

// Has reports whether a path is one of the documents of another tool's folder.
func (f Folder) Has(file string) bool {
	name, inside := strings.CutPrefix(file, f.Dir+"/")
	return !f.IsOwn() && inside && f.KindOf(name) != nil
}

// Kinds lists the documents that the folder can hold, in the order of Documents.
func (f Folder) Kinds() []Document {
	if f.IsOwn() {
		return Documents
	}
	kinds := slices.Clone(Documents)
	for i := range kinds {
		k := &kinds[i]
		theirs := f.Layout.Differences[k.Names[0]]
		k.Supporting, k.Optional = theirs.Supporting, theirs.Optional
		if theirs.Names != nil {
			k.Names = theirs.Names
		}
		if theirs.Headings != nil {
			k.Headings = theirs.Headings
		}
	}
	return kinds
}

// Kind returns the kind of document whose usual name is given, as the folder has it. For another name it is nil.
func (f Folder) Kind(usual string) *Document {
	i := slices.IndexFunc(Documents, func(d Document) bool { return d.Names[0] == usual })
	if i < 0 {
		return nil
	}
	return &f.Kinds()[i]
}

// KindOf returns the kind of document that a file of the folder is, or supports. For any other file it is nil.
func (f Folder) KindOf(name string) *Document {
	kinds := f.Kinds()
	for i := range kinds {
		if slices.Contains(kinds[i].Names, name) || kinds[i].IsSupportedBy(name) {
			return &kinds[i]
		}
	}
	return nil
}
