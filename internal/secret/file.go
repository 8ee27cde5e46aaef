package secret

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// maxRead is how much is read of one file or directory. It tells settings from data.
const maxRead = 256 << 10

// FromFiles learns the values in the text files that the globs match, and in
// those below a directory that they match. A glob may match nothing.
func FromFiles(fsys fs.FS, globs []string) (Set, error) {
	var s Set
	read := func(match string, _ fs.DirEntry) error { return s.readTree(fsys, match) }
	for _, glob := range globs {
		err := doublestar.GlobWalk(fsys, strings.TrimSuffix(glob, "/"), read, doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("read %s for values to mask: %w", glob, err)
		}
	}
	return s, nil
}

// readTree reads a file, or the files below a directory, as far as they fit in maxRead.
func (s *Set) readTree(fsys fs.FS, root string) error {
	room := int64(maxRead)
	return fs.WalkDir(fsys, root, func(name string, _ fs.DirEntry, walkErr error) error {
		info, err := fs.Stat(fsys, name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil // A link that leads nowhere.
		}
		if err := errors.Join(walkErr, err); err != nil {
			return err
		}
		if !info.Mode().IsRegular() || info.Size() > room {
			return nil
		}
		room -= info.Size()
		return s.readFile(fsys, name)
	})
}

func (s *Set) readFile(fsys fs.FS, name string) error {
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil
	}
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		s.readLine(name, strings.TrimSpace(line))
	}
	return nil
}

// assignments find a name and its value. Between them they read dotenv, INI,
// TOML, YAML, properties, JSON, XML, .npmrc and .netrc, well enough to mask.
var assignments = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^(?:export\s+|-\s+|//\S+:)?([\w.-]+)\s*(?:=|:\s)\s*([^=\s].*)`),
		regexp.MustCompile(`([\w.-]+)["']?\s*(?:=>|[:=])\s*("(?:[^"\\]|\\.)*"|'[^']*')`),
		regexp.MustCompile(`<([\w.-]+)>([^<]+)</`),
		regexp.MustCompile(`(?:^|\s)(password)\s+([^\s=:]\S*)`),
	}
})

// readLine learns the values on one line of a file.
func (s *Set) readLine(file, line string) {
	s.learn(file, "", line)
	if strings.HasPrefix(line, "#") {
		return
	}
	assigned := false
	for _, pattern := range assignments() {
		for _, match := range pattern.FindAllStringSubmatch(line, -1) {
			assigned = true
			name := match[1]
			for _, text := range readings(match[2]) {
				s.learn(name+" in "+file, name, text)
				s.addUnnamed(name+" in "+file, text)
			}
		}
	}
	// A key, or one line of it. What else stands alone is a heading, a bracket or a name with no value.
	if !assigned && len(line) >= 8 && !strings.ContainsAny(line, "[]{}<>") && !hasNoValue(line) {
		s.addUnnamed(file, strings.Trim(line, `"',`))
	}
}

// hasNoValue tells NAME= from base64, which may end in = too.
func hasNoValue(line string) bool {
	return strings.HasSuffix(line, ":") || strings.HasSuffix(line, "=") && !hasEach(line, lower, upper)
}

// addUnnamed takes in a value that no name marks as a secret. A plain word is left, since masking it would garble.
func (s *Set) addUnnamed(source, text string) {
	isKey := len(text) >= 16 && looksLikeBase64(text) && !strings.ContainsAny(text, " :.")
	if !isWords(text) {
		s.add(source, text, isKey)
	}
}

// readings returns what a program may make of a written value: it has no
// quotes, perhaps no comment, and a line for each \n.
func readings(written string) []string {
	quote := written[:1]
	if quote != `"` && quote != `'` {
		spaced, _, _ := strings.Cut(written, " #")
		// Some readers begin a comment at any #.
		tight, _, _ := strings.Cut(written, "#")
		return []string{strings.TrimSpace(spaced), strings.TrimSpace(tight)}
	}
	inner, _, _ := strings.Cut(strings.ReplaceAll(written[1:], `\`+quote, "\x00"), quote)
	unescaped := strings.NewReplacer("\x00", quote, `\\`, `\`, `\n`, "\n", `\$`, "$").Replace(inner)
	return append(strings.Split(unescaped, "\n"), strings.ReplaceAll(inner, "\x00", `\`+quote))
}
