package gates

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
	linediff "github.com/git-pdca/gh-pdca/internal/replay/lines"
)

// maxSource is the largest file whose lines are looked at.
const maxSource = 16 << 20

// checkout is a directory that a gate has run in, as the files that it handed in refer to it.
type checkout struct {
	dir    string
	scrub  *scrubber
	change record.Change
	// bare takes the directory out of a text, so that the text is the same in every checkout.
	bare *strings.Replacer
	// found caches find.
	found map[string]string
	// imports maps the import path of each changed Go file to its path. It is nil until it is needed.
	imports map[string]string
	// lastFile is the file that lastLines are of. Tools list their results file by file.
	lastFile  string
	lastLines []string
}

func (s *session) checkoutAt(dir string, scrub *scrubber) *checkout {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		resolved = dir // Running the gate there will say what is wrong.
	}
	bare := strings.NewReplacer(filepath.ToSlash(resolved)+"/", "", filepath.ToSlash(dir)+"/", "")
	return &checkout{dir: dir, scrub: scrub, change: s.Change, bare: bare, found: map[string]string{}}
}

// find returns the path in the repository of a file as a tool names it, or "" if there is none.
func (c *checkout) find(name string, roots ...string) string {
	file, known := c.found[name]
	if !known && name != "" {
		file = c.search(path.Clean(c.bare.Replace(strings.ReplaceAll(name, `\`, "/"))), roots)
		c.found[name] = file
	}
	return file
}

func (c *checkout) search(name string, roots []string) string {
	for _, root := range roots {
		if file := path.Join(c.bare.Replace(filepath.ToSlash(root)+"/"), name); c.has(file) {
			return file
		}
	}
	if c.has(name) {
		return name
	}
	if file := c.goImports()[name]; file != "" {
		return file
	}
	// The tool may have run in a directory of the repository.
	for _, f := range c.change {
		if strings.HasSuffix(f.Path, "/"+name) && c.has(f.Path) {
			return f.Path
		}
	}
	// Or in a container, which has the repository at another place.
	for rest, more := name, path.IsAbs(name); more; {
		if _, rest, more = strings.Cut(rest, "/"); c.has(rest) {
			return rest
		}
	}
	return ""
}

func (c *checkout) has(file string) bool {
	if !filepath.IsLocal(file) {
		return false
	}
	info, err := os.Lstat(filepath.Join(c.dir, file))
	return err == nil && info.Mode().IsRegular()
}

// text returns what a file holds, or "" if it is absent, large or outside the checkout.
func (c *checkout) text(file string) string {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	info, err := root.Lstat(file)
	if err != nil {
		return ""
	}
	if !info.Mode().IsRegular() || info.Size() > maxSource {
		return ""
	}
	data, _ := root.ReadFile(file) // Texts only tell findings apart.
	return string(data)
}

// line returns the code at a location, with single spaces.
func (c *checkout) line(at record.Location) string {
	if at.Path != c.lastFile {
		c.lastFile, c.lastLines = at.Path, strings.Split(c.text(at.Path), "\n")
	}
	if at.Line < 1 || at.Line > len(c.lastLines) {
		return ""
	}
	return strings.Join(strings.Fields(c.lastLines[at.Line-1]), " ")
}

func (c *checkout) goImports() map[string]string {
	if c.imports != nil {
		return c.imports
	}
	c.imports = map[string]string{}
	moduleLine := regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)
	for _, f := range c.change {
		for dir := f.Path; path.Ext(f.Path) == ".go" && dir != "."; {
			dir = path.Dir(dir)
			if module := moduleLine.FindStringSubmatch(c.text(path.Join(dir, "go.mod"))); module != nil {
				c.imports[path.Join(module[1], strings.TrimPrefix(f.Path, dir+"/"))] = f.Path
				break
			}
		}
	}
	return c.imports
}

// addedLines returns the lines that the change adds to one of its files, in order. A file that only moved has none.
func (s *session) addedLines(f record.FileChange) ([]int, error) {
	for _, other := range s.Change {
		if f.Old == "" && other.New == "" && other.Old == f.New {
			return nil, nil
		}
	}
	var texts [2][]byte
	for i, side := range []struct {
		id   record.ObjectID
		mode record.Mode
	}{{f.Old, f.OldMode}, {f.New, f.NewMode}} {
		if side.id == "" || side.mode == record.ModeSubmodule {
			continue
		}
		text, err := s.ReadBlob(side.id)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", f.Path, err)
		}
		texts[i] = text
	}
	return linediff.Added(texts[0], texts[1]), nil
}
