// Package secret keeps credentials out of what is committed or published. It
// knows one by its value, which it learns from the environment and from files,
// or by its shape.
package secret

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

// Hidden is what stands in a text in place of a secret.
const Hidden = "***"

// Set holds the known values. An empty one still masks by shape, and slices.Concat joins two.
type Set []value

type value struct {
	// source says where the value came from, and is safe to show.
	source string
	text   string
	// distinctive says that nobody would write this text by chance.
	distinctive bool
}

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// Find returns the sources, such as "API_KEY in .env", of the known values that
// text holds. It passes over values such as "postgres", which any code may hold.
func (s Set) Find(text string) []string {
	var sources []string
	for _, v := range s {
		if v.distinctive && strings.Contains(text, v.text) {
			sources = append(sources, v.source)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// Mask hides the known values, and whatever is shaped like a credential.
func (s Set) Mask(text string) string { return hide(text, append(s.spans(text), shapesIn(text)...)) }

// MaskValues hides the known values only, which is quick enough for a whole log.
func (s Set) MaskValues(text string) string { return hide(text, s.spans(text)) }

// Longest is the length of the longest known value. A cut in a text can leave a
// part of one, which no search finds, so drop this much beside every cut.
func (s Set) Longest() int {
	longest := 0
	for _, v := range s {
		longest = max(longest, len(v.text))
	}
	return longest
}

// Masker returns a function that masks what a process said, and makes the paths below its directory relative.
func (s Set) Masker(dir string) func(string) string {
	var pairs []string
	resolved, _ := filepath.EvalSymlinks(dir) // Empty if dir is gone, which the process reports.
	for _, root := range []string{resolved, dir, filepath.ToSlash(dir)} {
		if filepath.IsAbs(root) && filepath.Dir(root) != root {
			pairs = append(pairs, root+"/", "", root+`\`, "", root, ".")
		}
	}
	paths := strings.NewReplacer(pairs...)
	return func(text string) string { return paths.Replace(s.Mask(text)) }
}

// MaskJSON applies mask to each string of a JSON document. Anything but JSON is masked as text.
func MaskJSON(document []byte, mask func(string) string) []byte {
	var decoded any
	if err := json.Unmarshal(bytes.TrimPrefix(document, []byte("\uFEFF")), &decoded); err != nil {
		return []byte(mask(string(document)))
	}
	masked, _ := json.Marshal(maskStrings(decoded, mask)) // It has just been decoded.
	return masked
}

func maskStrings(decoded any, mask func(string) string) any {
	switch v := decoded.(type) {
	case string:
		return mask(v)
	case []any:
		for i := range v {
			v[i] = maskStrings(v[i], mask)
		}
	case map[string]any:
		for key := range v {
			v[key] = maskStrings(v[key], mask)
		}
	}
	return decoded
}

// spans returns the places of the known values in text.
func (s Set) spans(text string) []span {
	var found []span
	for _, v := range s {
		for from := 0; ; {
			offset := strings.Index(text[from:], v.text)
			if offset < 0 {
				break
			}
			start := from + offset
			from = start + len(v.text)
			found = append(found, span{start, from})
		}
	}
	return found
}

// hide replaces the spans. Those that overlap become one, so that hiding one secret never uncovers part of another.
func hide(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out.WriteString(text[done:s.start])
			out.WriteString(Hidden)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[done:])
	return out.String()
}
