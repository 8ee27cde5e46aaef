package intake

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
)

// appendPaths reads a list of paths or globs. With code spans in the value,
// they are the paths.
func appendPaths(paths []string, value string) ([]string, error) {
	var found []string
	for _, code, rest, ok := cutSpan(value); ok; _, code, rest, ok = cutSpan(rest) {
		found = append(found, code)
	}
	if found == nil {
		if saysNone(value) && strings.ContainsFunc(value, unicode.IsLetter) || value == "—" || value == "-" {
			return paths, nil
		}
		found = slices.Concat(listed(strings.TrimSuffix(value, "."))...)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("cannot read %.60q as paths; write paths or globs in backticks", value)
	}
	for _, p := range found {
		paths = append(paths, strings.TrimPrefix(p, "./"))
	}
	return paths, nil
}

// taskFiles reads a Files list, whose entries may be like "Modify: `a.go:12-30`".
func taskFiles(paths []string, value string) (_ []string, err error) {
	for _, entry := range entries(value) {
		entry = bareFileEntry(entry)
		if entry == "" {
			continue
		}
		paths, err = appendPaths(paths, entry)
		if err != nil {
			return nil, err
		}
	}
	for i, p := range paths {
		if name, lineRange, ok := strings.Cut(p, ":"); ok && strings.Trim(lineRange, "0123456789-–,L") == "" {
			paths[i] = name
		}
	}
	return unique(paths), nil
}

// bareFileEntry drops the label and the asides from an entry of a Files list.
func bareFileEntry(entry string) string {
	if _, rest, ok := cutLabel(entry); ok {
		entry = rest
	}
	// An aside follows a space. Other brackets are part of a path, as in app/(auth)/page.tsx.
	parts := strings.Split(entry, " (")
	for i := 1; i < len(parts); i++ {
		_, parts[i], _ = strings.Cut(parts[i], ")")
	}
	entry = strings.TrimSpace(strings.Join(parts, ""))
	if !strings.Contains(entry, "/(") || strings.Contains(entry, "`") {
		return entry
	}
	// In backticks, such a path keeps its brackets when appendPaths reads it.
	paths := strings.Fields(strings.ReplaceAll(strings.TrimSuffix(entry, "."), ",", " "))
	return "`" + strings.Join(paths, "` `") + "`"
}

// testFiles returns the first run of file names in each entry.
func testFiles(value string) []string {
	if saysNone(value) {
		return nil
	}
	var files []string
	for _, entry := range entries(value) {
		inRun := false
		for _, word := range slices.Concat(listed(entry)...) {
			// A test's name may follow a colon.
			name, _, _ := strings.Cut(strings.TrimRight(strings.TrimLeft(word, "`*"), "`*."), ":")
			if isFileName(name) {
				files = append(files, strings.TrimPrefix(name, "./"))
				inRun = true
			} else if inRun {
				break
			}
		}
	}
	return files
}

func isFileName(word string) bool {
	ext := path.Ext(word)
	return len(ext) > 1 && unicode.IsLetter(rune(ext[1])) && word != "e.g" && word != "i.e"
}
