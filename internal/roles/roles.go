// Package roles holds what each role is told, given and asked for. A role is
// one folder; specs/role-contract-v1.md is the contract. The package does no I/O.
package roles

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

//go:embed */*.md */*.toml */*.json
var shipped embed.FS

const (
	// Dir holds a repository's own role folders.
	Dir = record.DirPolicy + "/roles"
	// MaxFileSize bounds each file of a role's folder.
	MaxFileSize = 256 << 10

	filePrompt   = "prompt.md"
	fileManifest = "manifest.toml"
	fileSchema   = "schema.json"
	fileStub     = "stub.json"

	// reviewFolder holds the files that reviews share. A role whose own folder lacks a file gets it from here.
	reviewFolder = "review"
)

// Files lists the files that make a role.
var Files = []string{filePrompt, fileManifest, fileSchema, fileStub}

// IsFile reports whether a name in a role's folder is one of Files, or a slip for one.
func IsFile(name string) bool {
	return slices.ContainsFunc(Files, func(file string) bool {
		return levenshtein.ComputeDistance(strings.ToLower(name), file) <= 2
	})
}

// Role is a loaded folder.
type Role struct {
	Name record.Role
	// Manifest lists the only inputs that the role gets, in the prompt's order.
	Manifest []InputName
	// Stub is the role's answer in a rehearsal.
	Stub []byte

	prompt *template.Template
	// schemas are the shipped one and then the repository's. An answer fits both.
	schemas []schema
}

// Load returns a role. Each file in own, the repository's folder for the role,
// takes the place of the one that ships. Its errors are usage faults.
func Load(name record.Role, own record.Files) (*Role, error) {
	r := &Role{Name: name}
	for _, file := range Files {
		if err := r.addShipped(file); err != nil {
			return nil, fmt.Errorf("load the %s role's %s: %w", name, file, err)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(own)) {
		if err := r.add(file, own[file]); err != nil {
			return nil, fault.Usagef("%s: %w", path.Join(Dir, string(name), file), err)
		}
	}
	return r, nil
}

// addShipped adds the copy of a file that is in the binary.
func (r *Role) addShipped(file string) error {
	data, err := shipped.ReadFile(path.Join(string(r.Name), file))
	if errors.Is(err, fs.ErrNotExist) {
		data, err = shipped.ReadFile(path.Join(reviewFolder, file))
	}
	if err != nil {
		return err
	}
	return r.add(file, data)
}

// add lays one file over the role. The shipped file always comes before the repository's.
func (r *Role) add(file string, data []byte) error {
	if len(data) > MaxFileSize {
		return fmt.Errorf("it is larger than %d KiB", MaxFileSize>>10)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	data = bytes.TrimPrefix(data, byteOrderMark)
	switch file {
	case filePrompt:
		return r.addPrompt(strings.ReplaceAll(string(data), "\r\n", "\n"))
	case fileManifest:
		return r.addManifest(data)
	case fileSchema:
		return r.addSchema(data)
	case fileStub:
		r.Stub = data
		return nil
	}
	return fmt.Errorf("a role has no such file%s", suggest.Hint(file, Files))
}

var byteOrderMark = []byte("\uFEFF")

// addManifest lets a repository take inputs away and never add one, so no
// folder can hand a reviewer the builder's notes.
func (r *Role) addManifest(data []byte) error {
	var manifest struct {
		Inputs []InputName `toml:"inputs"`
	}
	const form = `it must hold one key, such as inputs = ["brief", "diff"]`
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&manifest); err != nil {
		return fmt.Errorf("%s\n%w", form, err)
	}
	if len(manifest.Inputs) == 0 {
		return errors.New(form)
	}
	for i, input := range manifest.Inputs {
		if r.Manifest != nil && !slices.Contains(r.Manifest, input) {
			return fmt.Errorf("this role cannot be given %q%s", input, suggest.Hint(input, r.Manifest))
		}
		if slices.Index(manifest.Inputs, input) < i {
			return fmt.Errorf("it repeats %q", input)
		}
	}
	r.Manifest = manifest.Inputs
	return nil
}
