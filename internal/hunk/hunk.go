// Package hunk cuts a change into hunks, undoes any of them, and chooses which to
// undo together in the search for those that no test notices. It runs nothing.
package hunk

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

// maxText is the size above which a file is one hunk.
const maxText = 1 << 20

// Hunk is the least part of a change that can be undone: a run of changed lines, or else a whole file.
type Hunk struct {
	File record.FileChange
	// Lines is zero for a whole file.
	Lines lines.Hunk
	// head is the file as the change leaves it.
	head []byte
}

// IsWholeFile reports whether the hunk is all that the change does to its file.
func (h Hunk) IsWholeFile() bool { return h.Lines.Line == 0 }

// Location is the hunk's first line in the head. For removed lines it is the next one, or else the last.
func (h Hunk) Location() record.Location {
	at := record.Location{Path: h.File.Path, Line: h.Lines.Line}
	switch {
	case h.File.Old == "":
		at.Line = 1
	case !h.IsWholeFile() && h.Lines.Offset == len(h.head):
		at.Line--
	}
	return at
}

// Identity tells the hunk from others wherever its lines move.
func (h Hunk) Identity() []string {
	if h.IsWholeFile() {
		return []string{h.File.Path, string(h.File.NewMode), string(h.File.New)}
	}
	return []string{h.File.Path, h.Lines.Old, h.Lines.New}
}

// ReadBlob returns a blob, or more than limit bytes of it.
type ReadBlob func(id record.ObjectID, limit int) ([]byte, error)

// Split cuts a change into hunks, in its order. It leaves out those that hold only blank lines and comments.
func Split(change record.Change, read ReadBlob) ([]Hunk, error) {
	var hunks []Hunk
	for _, f := range change {
		ofFile, err := splitFile(f, read)
		if err != nil {
			return nil, fmt.Errorf("read %q: %w", f.Path, err)
		}
		hunks = append(hunks, ofFile...)
	}
	return hunks, nil
}

func splitFile(f record.FileChange, read ReadBlob) ([]Hunk, error) {
	whole := []Hunk{{File: f}}
	isRegular := strings.HasPrefix(string(f.NewMode), "100")
	if f.OldMode != f.NewMode || !isRegular {
		return whole, nil
	}
	base, err := read(f.Old, maxText)
	if err != nil {
		return nil, err
	}
	head, err := read(f.New, maxText)
	if err != nil {
		return nil, err
	}
	if max(len(base), len(head)) > maxText || !lines.IsText(base) || !lines.IsText(head) {
		return whole, nil
	}
	var hunks []Hunk
	for _, h := range lines.Hunks(base, head) {
		if hasCode(f.Path, h.Old) || hasCode(f.Path, h.New) {
			hunks = append(hunks, Hunk{File: f, Lines: h, head: head})
		}
	}
	return hunks, nil
}

// hasCode reports whether some line of a file is neither blank nor a comment. A comment's
// mark must stand alone, which it does not in a directive such as //go:build or #!.
func hasCode(file, text string) bool {
	var marks []string
	switch strings.TrimPrefix(path.Ext(file), ".") {
	case "go", "rs", "c", "h", "cc", "cpp", "cs", "java", "kt", "scala", "swift", "php",
		"js", "jsx", "mjs", "cjs", "ts", "tsx":
		marks = []string{"//", "///"}
	case "py", "rb", "sh", "toml", "yaml", "yml":
		marks = []string{"#"}
	}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) > 0 && !slices.Contains(marks, words[0]) {
			return true
		}
	}
	return false
}

// Undone is one of the head's files with hunks taken out.
type Undone struct {
	Path string
	// Mode is empty if the file is gone.
	Mode record.Mode
	// Blob is set if the file is as the base has it. Otherwise Text is its content.
	Blob record.ObjectID
	Text []byte
}

// Undo returns the files that differ from the head's without a group of hunks. It reports
// false if no tree can hold them, because one path would be both a file and a directory.
func Undo(hunks []Hunk, group Group) ([]Undone, bool) {
	var files []Undone
	// Going backwards keeps the offsets of a file's earlier hunks true.
	for _, i := range slices.Backward(group) {
		h := hunks[i]
		if h.IsWholeFile() {
			files = append(files, Undone{Path: h.File.Path, Mode: h.File.OldMode, Blob: h.File.Old})
			continue
		}
		if len(files) == 0 || files[len(files)-1].Path != h.File.Path {
			files = append(files, Undone{Path: h.File.Path, Mode: h.File.NewMode, Text: bytes.Clone(h.head)})
		}
		file, at := &files[len(files)-1], h.Lines.Offset
		file.Text = slices.Replace(file.Text, at, at+len(h.Lines.New), []byte(h.Lines.Old)...)
	}
	return files, fitInATree(hunks, files)
}

func fitInATree(hunks []Hunk, undone []Undone) bool {
	isFile := map[string]bool{}
	for _, h := range hunks {
		isFile[h.File.Path] = h.File.New != ""
	}
	for _, f := range undone {
		isFile[f.Path] = f.Mode != ""
	}
	for file, exists := range isFile {
		for dir := path.Dir(file); exists && dir != "."; dir = path.Dir(dir) {
			if isFile[dir] {
				return false
			}
		}
	}
	return true
}
