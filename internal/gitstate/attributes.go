package gitstate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Conversion is what git does to a file on its way between a checkout and a commit.
type Conversion struct {
	// Filter names its clean and smudge filter, or is "".
	Filter string
	// Text says that CRLF always becomes LF, and Ident that "$Id: …$" becomes "$Id$".
	Text, Ident bool
}

// Conversions says how git would convert files if the tree's .gitattributes files were those given, by their paths.
// The clone's and the user's own attributes count too. A file that is not converted is left out.
func (r *Repo) Conversions(
	ctx context.Context, attributes record.Files, files []string,
) (_ map[string]Conversion, err error) {
	// Before 2.40, git reads attributes only from a checkout or an index.
	dir, err := os.MkdirTemp("", "git-pdca-attributes-")
	if err != nil {
		return nil, fmt.Errorf("make a directory for the attributes: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	for name, text := range attributes {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, text, 0o600)); err != nil {
			return nil, fmt.Errorf("lay out %s: %w", name, err)
		}
	}
	git := r.Git.WithEnv("GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+filepath.Join(dir, ".no-index"))
	git.Dir = dir
	input := strings.Join(files, "\x00")
	out, err := git.Feed(ctx, input, "check-attr", "-z", "--stdin", "filter", "text", "eol", "ident")
	if err != nil {
		return nil, fmt.Errorf("read the attributes of the records: %w", err)
	}
	values := map[string]map[string]string{}
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		file, name, value := fields[0], fields[1], fields[2]
		if values[file] == nil {
			values[file] = map[string]string{}
		}
		if value != "unspecified" {
			values[file][name] = value
		}
	}
	conversions := map[string]Conversion{}
	for file, of := range values {
		c := Conversion{Text: of["text"] == "set" || of["text"] == "" && of["eol"] != "", Ident: of["ident"] == "set"}
		if of["filter"] != "set" && of["filter"] != "unset" {
			c.Filter = of["filter"]
		}
		if c != (Conversion{}) {
			conversions[file] = c
		}
	}
	return conversions, nil
}

// AsCheckedOut returns the bytes that a checkout would give a file with some content.
func (r *Repo) AsCheckedOut(ctx context.Context, file string, data []byte) ([]byte, error) {
	blob, err := r.Git.Feed(ctx, string(data), "hash-object", "-w", "--stdin", "--no-filters")
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", file, err)
	}
	text, err := r.Git.Output(ctx, "cat-file", "--filters", "--path="+file, strings.TrimSpace(blob))
	if err != nil {
		return nil, fmt.Errorf("convert %s: %w", file, err)
	}
	return []byte(text), nil
}

// Widen adds a directory to a sparse checkout, and reports whether the checkout is one.
func (r *Repo) Widen(ctx context.Context, dir string) (bool, error) {
	sparse, errSparse := r.ConfigBool("core.sparseCheckout")
	cone, errCone := r.ConfigBool("core.sparseCheckoutCone")
	if err := errors.Join(errSparse, errCone); err != nil {
		return false, err
	}
	if !sparse {
		return false, nil
	}
	pattern := dir
	if !cone {
		pattern = "/" + dir + "/"
	}
	if err := r.Git.Write(ctx, []byte(pattern+"\n"), "sparse-checkout", "add", "--stdin"); err != nil {
		return true, fmt.Errorf("add %s to the sparse checkout: %w", dir, err)
	}
	return true, nil
}
