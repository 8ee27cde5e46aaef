package record

import (
	"fmt"
	"path"
	"strconv"
	"strings"
)

// LoopID names a loop: "<item>/<loop>" for a PR loop,
// "<item>/<owner>__<repo>/<loop>" for one in another repository, and "<item>"
// for a work item.
type LoopID string

const (
	// DefaultLoop is the name of the PR loop that `start <item>` begins.
	DefaultLoop = "change"
	// LoopsDir holds a work item's bundles.
	LoopsDir = "pr-loops"

	maxName = 100
)

// ParseLoopID accepts only ids that are safe as paths, branch names and shell words.
func ParseLoopID(s string) (LoopID, error) {
	parts := strings.Split(s, "/")
	ok := len(parts) <= 3
	for i, part := range parts {
		isRepo := i == 1 && len(parts) == 3
		// After the item's name, "__" marks a repository and nothing else.
		misusesMark := i > 0 && strings.Contains(part, "__") != isRepo
		if !IsName(part) || misusesMark {
			ok = false
		}
	}
	if !ok {
		return "", fmt.Errorf(
			"%q is not a loop id: write NAME or ITEM/NAME with letters, digits, '.', '_' and '-', such as fix-login",
			s,
		)
	}
	return LoopID(s), nil
}

// IsName reports whether s may be one part of a loop id, a gate id or a role.
func IsName(s string) bool {
	if s == "" || len(s) > maxName {
		return false
	}
	// git refuses these in a branch's name.
	if strings.Contains(s, "..") || strings.HasSuffix(s, ".") || strings.HasSuffix(s, ".lock") {
		return false
	}
	for i, c := range []byte(s) {
		alnum := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
		innerMark := i > 0 && (c == '.' || c == '_' || c == '-')
		if !alnum && !innerMark {
			return false
		}
	}
	return true
}

// Item returns the id of the work item that the loop belongs to, or is.
func (id LoopID) Item() LoopID {
	item, _, _ := strings.Cut(string(id), "/")
	return LoopID(item)
}

// IsItem reports whether id names a work item.
func (id LoopID) IsItem() bool { return !strings.Contains(string(id), "/") }

// PRLoop expands "<item>" to "<item>/change" and returns other ids as they are.
func (id LoopID) PRLoop() LoopID {
	if id.IsItem() {
		return id + "/" + DefaultLoop
	}
	return id
}

// Short is the id as a person reads and types it: fix for fix/change, and fix@2 for fix/change-2.
func (id LoopID) Short() string {
	switch n := id.UseOf(id.Item().PRLoop()); n {
	case 0:
		return string(id)
	case 1:
		return string(id.Item())
	default:
		return fmt.Sprintf("%s@%d", id.Item(), n)
	}
}

// ShortNames returns the Short of each id.
func ShortNames(ids []LoopID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.Short()
	}
	return names
}

// ParseTypedID is ParseLoopID for what a person types, where NAME@N is the nth loop to have a name.
func ParseTypedID(s string) (LoopID, error) {
	name, use, _ := strings.Cut(s, "@")
	n, _ := strconv.Atoi(use) // What is no number gives 0.
	if n < 1 || !IsName(name) {
		return ParseLoopID(s)
	}
	return LoopID(name).PRLoop().Use(n), nil
}

// Dir is the directory of the loop's records under the project root.
func (id LoopID) Dir(root string) string {
	item, loop, ok := strings.Cut(string(id), "/")
	if !ok {
		return path.Join(root, item)
	}
	return path.Join(root, item, LoopsDir, loop)
}

// Branch is the branch that `start` makes for the loop.
func (id LoopID) Branch() string {
	if id == id.Item().PRLoop() {
		return string(id.Item())
	}
	return strings.ReplaceAll(string(id), "/", "-")
}

// LoopAt returns the loop whose graph-state.json is at file, if there is one.
func LoopAt(root, file string) (LoopID, bool) {
	dir, ok := strings.CutSuffix(file, "/"+FileGraphState)
	if !ok {
		return "", false
	}
	rel := strings.TrimPrefix(dir, root+"/")
	id, err := ParseLoopID(strings.Replace(rel, "/"+LoopsDir+"/", "/", 1))
	if err != nil {
		return "", false
	}
	return id, id.Dir(root) == dir
}

// OtherRepo returns the "<owner>/<repo>" of a loop in another repository, or "".
func (id LoopID) OtherRepo() string {
	if parts := strings.Split(string(id), "/"); len(parts) == 3 {
		return strings.Replace(parts[1], "__", "/", 1)
	}
	return ""
}

// IsRepo reports whether s is "<owner>/<repo>".
func IsRepo(s string) bool {
	owner, repo, _ := strings.Cut(s, "/")
	return IsName(owner) && IsName(strings.TrimLeft(repo, "._-"))
}
