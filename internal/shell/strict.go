package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The shell's -e passes over a failed "a && b" or "! a". So each is followed by
// a plain command that repeats its status, and -e acts on that. Neither text has
// a line break, so the shell's messages keep their line numbers.
const (
	prologue     = `set -e; pdca_status() { return "$1"; }; `
	repeatStatus = `; pdca_status $?`
)

// Strict returns a script that fails as soon as one of the given one's lines does, and
// that notes in the file trail which line it has reached. A script of one line is returned as it is.
func Strict(script, trail string) (string, error) {
	script = strings.ReplaceAll(script, "\r\n", "\n")
	if !HasSeveralLines(script) {
		return script, nil
	}
	file, err := parse(script)
	if err != nil {
		return "", err
	}
	inserts := statusRepeats(file)
	// Any call between two steps would reset PIPESTATUS.
	if !strings.Contains(script, "PIPESTATUS") {
		inserts = append(inserts, lineNotes(file)...)
	}
	return prologue + noteFunction(trail) + insert(script, inserts), nil
}

// HasSeveralLines reports whether a script has more than one line, apart from blank ones around it.
func HasSeveralLines(script string) bool { return strings.Contains(strings.TrimSpace(script), "\n") }

// insertion is text to add at an offset in a script.
type insertion struct {
	offset uint
	text   string
}

func insert(script string, inserts []insertion) string {
	slices.SortStableFunc(inserts, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	for _, in := range slices.Backward(inserts) {
		script = script[:in.offset] + in.text + script[in.offset:]
	}
	return script
}

// statusRepeats returns what makes -e act on the statements that it would pass over.
func statusRepeats(file *syntax.File) []insertion {
	var repeats []insertion
	syntax.Walk(file, func(node syntax.Node) bool {
		for _, stmt := range bodyOf(node) {
			if escapesErrexit(stmt) {
				repeats = append(repeats, insertion{endOf(stmt), repeatStatus})
			}
		}
		// What is inside $(...) computes a value, and is no line of the script.
		_, isWord := node.(*syntax.Word)
		return !isWord
	})
	return repeats
}

// bodyOf returns the statements that a construct runs one after another. A condition is not among them.
func bodyOf(node syntax.Node) []*syntax.Stmt {
	switch n := node.(type) {
	case *syntax.File:
		return n.Stmts
	case *syntax.Block:
		return n.Stmts
	case *syntax.Subshell:
		return n.Stmts
	case *syntax.IfClause:
		return n.Then
	case *syntax.WhileClause:
		return n.Do
	case *syntax.ForClause:
		return n.Do
	case *syntax.CaseItem:
		return n.Stmts
	}
	return nil
}

// escapesErrexit reports whether a statement can fail unseen by -e, though it is meant to pass.
func escapesErrexit(stmt *syntax.Stmt) bool {
	if stmt.Background {
		return false
	}
	list, isList := stmt.Cmd.(*syntax.BinaryCmd)
	if !isList || stmt.Negated {
		return stmt.Negated
	}
	// In "grep -q TODO file && exit 1", the left side is a condition.
	return list.Op == syntax.OrStmt || list.Op == syntax.AndStmt && !jumps(list.Y)
}

// jumps reports whether a statement ends by leaving the script, the function or the turn of a loop.
func jumps(stmt *syntax.Stmt) bool {
	if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		return jumps(block.Stmts[len(block.Stmts)-1])
	}
	words := wordsOf(stmt)
	return len(words) > 0 && slices.Contains([]string{"exit", "return", "break", "continue"}, words[0])
}

// endOf returns the offset after a statement's last word. The text of a here-document comes later.
func endOf(stmt *syntax.Stmt) uint {
	var end uint
	if list, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		end = endOf(list.Y)
	} else if stmt.Cmd != nil {
		end = stmt.Cmd.End().Offset()
	}
	for _, redirect := range stmt.Redirs {
		end = max(end, redirect.Word.End().Offset())
	}
	return end
}
