package gates

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const (
	maxEvidence  = 120 // characters
	maxTailLines = 40
	maxTail      = 3000 // characters

	mask = "***"
	// window is how much of a line, or of the output's end, is read to make recorded text.
	window = 16 << 10
)

// scrubber makes a gate's output fit to commit: plain text with no secret and
// no path of this machine's checkout.
type scrubber struct {
	secrets, paths *strings.Replacer
	// edge is the length of the longest secret. A cut can leave a part of one,
	// which no search finds, so this much is dropped beside every cut.
	edge int
}

func newScrubber(env []string, dir string) *scrubber {
	var values []string
	for _, entry := range env {
		values = append(values, secretsIn(entry)...)
	}
	// Longest first, so that a secret is not half hidden by a shorter one that it begins with.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	s := &scrubber{}
	var secrets, paths []string
	for _, v := range values {
		secrets = append(secrets, v, mask)
		s.edge = max(s.edge, len(v))
	}
	resolved, _ := filepath.EvalSymlinks(dir) // Empty if dir is gone, which the run reports.
	for _, root := range []string{resolved, dir, filepath.ToSlash(dir)} {
		if filepath.IsAbs(root) && filepath.Dir(root) != root {
			paths = append(paths, root+"/", "", root+`\`, "", root, ".")
		}
	}
	s.secrets, s.paths = strings.NewReplacer(secrets...), strings.NewReplacer(paths...)
	return s
}

// secretsIn returns what must be masked for one NAME=value: each line of the
// value if the name suggests a secret, and the password of a URL under any name.
func secretsIn(entry string) []string {
	name, value, _ := strings.Cut(entry, "=")
	var found []string
	if isSecretName(name) {
		found = strings.Split(printable(value), "\n")
	}
	if u, err := url.Parse(value); err == nil && u.User != nil {
		// The password as it is used, and the user and password as they are written.
		password, _ := u.User.Password()
		_, written, _ := strings.Cut(value[:strings.LastIndexByte(value, '@')], "//")
		found = append(found, password, written)
	}
	for i := range found {
		found[i] = strings.TrimSpace(found[i])
	}
	return slices.DeleteFunc(found, isSetting)
}

// isSetting reports whether a value, as in MAX_TOKENS=4096, is too common to be
// a secret. Masking it would only garble the output.
func isSetting(value string) bool {
	isSmallNumber := len(value) < 6 && strings.Trim(value, "0123456789") == ""
	isKeyword := slices.Contains([]string{"true", "false", "none", "null"}, strings.ToLower(value))
	return len(value) < 4 || isSmallNumber || isKeyword
}

func isSecretName(name string) bool {
	name = strings.ToUpper(name)
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "KEY", "KEYS", "PASS", "PAT", "AUTH", "AUTHORIZATION", "DSN", "JWT", "COOKIE", "WEBHOOK", "PW":
			return true
		case "PWD":
			// PWD alone is the working directory.
			return name != word
		}
	}
	// These are long enough to count anywhere in a name.
	parts := []string{
		"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL",
		"APIKEY", "PRIVATEKEY", "ACCESSKEY", "CONNECTION_STRING",
	}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// Masker returns a function that makes any untrusted process's words fit to
// commit, as a gate's are: it masks the secrets in env, and makes paths below dir relative.
func Masker(env []string, dir string) func(string) string {
	s := newScrubber(env, dir)
	return func(text string) string { return s.paths.Replace(s.secrets.Replace(text)) }
}

// width is how many raw bytes leave a full window after the edge is dropped.
func (s *scrubber) width() int { return window + s.edge }

// text makes any output fit to commit.
func (s *scrubber) text(raw string) string { return s.paths.Replace(s.secrets.Replace(printable(raw))) }

// line cleans a line that the scanner kept, less its marker. Of a progress
// bar that redraws itself, the last state is left.
func (s *scrubber) line(raw []byte, marker string) string {
	text := s.text(strings.TrimPrefix(string(raw), marker))
	if len(raw) >= s.width() {
		text = strings.ToValidUTF8(text[:max(0, len(text)-s.edge)], "")
	}
	return lastLine(text)
}

// tail makes the recorded tail from the end of a log.
func (s *scrubber) tail(end []byte) string {
	text := s.text(string(end))
	if len(end) >= s.width() {
		text = strings.ToValidUTF8(text[min(len(text), s.edge):], "")
	}
	lines := strings.Split(strings.TrimRight(text, blank), "\n")
	kept := []rune(strings.Join(lines[max(0, len(lines)-maxTailLines):], "\n"))
	return strings.TrimLeft(string(kept[max(0, len(kept)-maxTail):]), "\n")
}

// printable returns valid UTF-8 with no escape sequence, and no control character
// but newline and tab.
func printable(raw string) string {
	raw = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(raw, "\uFFFD"))
	lines := strings.Split(raw, "\n")
	for i, line := range lines {
		// Line by line, so that an unfinished sequence hides no more than its own.
		lines[i] = strings.Map(func(r rune) rune {
			if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
				return -1
			}
			return r
		}, ansi.Strip(line))
	}
	return strings.Join(lines, "\n")
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// asEvidence makes evidence of clean text: one line of at most 120 characters.
func asEvidence(text string) string {
	line := []rune(strings.NewReplacer("\n", " ", "\t", " ").Replace(text))
	return strings.TrimSpace(string(line[:min(len(line), maxEvidence)]))
}
