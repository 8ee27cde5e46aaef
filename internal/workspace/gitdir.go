package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"
	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// source is what a workspace takes from one of the user's repositories. It only ever reads there.
type source struct {
	// gitDir is the repository's common directory, or "" for a submodule that the user has not cloned.
	gitDir   string
	settings []setting
	// refs has a line for each branch and tag: its object, its name, and the ref that it stands for, if any.
	refs []string
}

// setting is one line of git's config. Git has lower-cased all of its key but the subsection.
type setting struct{ key, value string }

// isInherited reports whether a workspace needs a key of the repository's own config: to turn blobs into
// files, to fetch what is missing, or to know the file system. Any other could make it differ from a fresh clone.
func isInherited(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	switch section {
	case "filter", "lfs", "git-crypt", "transcrypt", "remote", "url", "http", "credential", "submodule":
		return true
	}
	return slices.Contains([]string{"core.sshcommand", "core.ignorecase", "core.precomposeunicode"}, key) ||
		key == "core.symlinks" && runtime.GOOS == "windows"
}

// readSource reads the repository that git runs in.
func readSource(ctx context.Context, git gitcmd.Git) (source, error) {
	s := source{gitDir: git.CommonDir}
	var (
		both   errgroup.Group
		fields []string
	)
	both.Go(func() (err error) {
		fields, err = git.Fields(ctx, "config", "--list", "--show-scope", "-z")
		return err
	})
	both.Go(func() (err error) {
		s.refs, err = git.Lines(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)",
			"refs/heads", "refs/remotes", "refs/tags")
		return err
	})
	if err := both.Wait(); err != nil {
		return s, err
	}
	for pair := range slices.Chunk(fields, 2) {
		key, value, hasValue := strings.Cut(pair[1], "\n")
		if !hasValue {
			value = "true"
		}
		// The user's global config applies by itself, but an identity may depend on the repository's place.
		isOwn := pair[0] == "local" || pair[0] == "worktree"
		if isOwn && isInherited(key) || key == "user.name" || key == "user.email" {
			s.inherit(key, value, git.Dir)
		}
	}
	return s, nil
}

// inherit adds a setting of the checkout top, in the form that means the same elsewhere.
func (s *source) inherit(key, value, top string) {
	remote, isURL := strings.CutSuffix(key, ".url")
	switch {
	case key == "lfs.storage" && !filepath.IsAbs(value):
		value = filepath.Join(s.gitDir, value)
	case strings.HasSuffix(key, ".pushurl"):
		return
	case isURL && strings.HasPrefix(key, "remote."):
		s.settings = append(s.settings, setting{remote + ".pushurl", os.DevNull})
		if strings.HasPrefix(value, ".") {
			value = filepath.Join(top, value)
		}
	}
	s.settings = append(s.settings, setting{key, value})
}

// value returns the last value of a setting, or "".
func (s source) value(key string) string {
	for _, one := range slices.Backward(s.settings) {
		if one.key == key {
			return one.value
		}
	}
	return ""
}

// config is the config file of a workspace's repository.
func (s source) config() ([]byte, error) {
	// These overrule the user's global config: every file is checked out, and git looks at each one itself.
	fixed := []setting{
		{"core.repositoryformatversion", "0"}, {"core.bare", "false"},
		{"core.filemode", strconv.FormatBool(runtime.GOOS != "windows")},
		{"core.sparsecheckout", "false"}, {"core.splitindex", "false"}, {"core.fsmonitor", "false"},
		{"core.untrackedcache", "false"}, {"core.ignorestat", "false"}, {"core.trustctime", "true"},
		{"core.checkstat", "default"}, {"submodule.recurse", "false"}, {"submodule.active", "."},
		{"gc.auto", "0"}, {"maintenance.auto", "false"},
	}
	file := gitconfig.New()
	for _, one := range slices.Concat(s.settings, fixed) {
		first, last := strings.Index(one.key, "."), strings.LastIndex(one.key, ".")
		subsection := strings.TrimPrefix(one.key[first:last], ".")
		file.AddOption(one.key[:first], subsection, one.key[last+1:], one.value)
	}
	var text bytes.Buffer
	err := gitconfig.NewEncoder(&text).Encode(file)
	return text.Bytes(), err
}

// keyDirs are where encrypting filters keep their keys, in a git directory.
var keyDirs = []string{"git-crypt", "crypt"}

// conversion identifies all that the source gives to turn blobs into files.
func (s source) conversion() record.Digest {
	fields := record.NewFields("conversion")
	for _, one := range s.settings {
		if strings.HasPrefix(one.key, "filter.") {
			fields = fields.Add(one.key, one.value)
		}
	}
	return fields.Digest()
}

// writeGitDir makes dir a repository at the commit head, laid out as gitrepository-layout(5) says. It has no refs.
// It borrows the objects of the source and of the git directories in lenders.
func (s source) writeGitDir(dir string, head record.ObjectID, lenders ...string) error {
	config, err := s.config()
	if err != nil {
		return fmt.Errorf("write git's config: %w", err)
	}
	files := map[string][]byte{"config": config, "HEAD": []byte(head + "\n")}
	if s.gitDir != "" {
		lenders = append([]string{s.gitDir}, lenders...)
	}
	for _, lender := range lenders {
		const alternates = "objects/info/alternates"
		files[alternates] = fmt.Appendln(files[alternates], filepath.Join(lender, "objects"))
		ends, _ := os.ReadFile(filepath.Join(lender, "shallow")) // Only a shallow repository has it.
		if len(ends) > 0 {
			files["shallow"] = append(files["shallow"], ends...)
		}
	}
	err = errors.Join(os.MkdirAll(filepath.Join(dir, "refs"), 0o700), os.MkdirAll(filepath.Join(dir, "objects"), 0o700))
	return errors.Join(err, writeFiles(dir, files), s.copyKeys(dir))
}

func (s source) copyKeys(dir string) error {
	if s.gitDir == "" {
		return nil
	}
	for _, name := range keyDirs {
		from, to := filepath.Join(s.gitDir, name), filepath.Join(dir, name)
		if err := os.RemoveAll(to); err != nil {
			return err
		}
		if _, err := os.Stat(from); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := os.CopyFS(to, os.DirFS(from)); err != nil {
			return fmt.Errorf("copy the keys in %s: %w", from, err)
		}
	}
	return nil
}

// writeRefs gives the repository dir copies of the source's branches and tags.
func (s source) writeRefs(dir string) error {
	files := map[string][]byte{}
	for _, line := range s.refs {
		fields := strings.Fields(line)
		if len(fields) == 3 {
			files[fields[1]] = fmt.Appendln(nil, "ref:", fields[2])
		} else {
			files["packed-refs"] = fmt.Appendln(files["packed-refs"], fields[0], fields[1])
		}
	}
	return writeFiles(dir, files)
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, data := range files {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, data, 0o666); err != nil {
			return err
		}
	}
	return nil
}
