package shell

import (
	"cmp"
	"fmt"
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

// Strict returns a script that fails as soon as one of the given one's commands does, in a pipeline too.
// It keeps notes in the directory dir, of which LineFile has the line that a script of several has reached.
// A script that IsPlain is returned as it is, and needs no directory.
func Strict(script, dir string) (string, error) {
	script = strings.ReplaceAll(script, "\r\n", "\n")
	if IsPlain(script) {
		return script, nil
	}
	file, err := parse(script)
	if err != nil {
		return "", err
	}
	dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
	var inserts []insertion
	// Any call between two steps would reset PIPESTATUS.
	if !strings.Contains(script, "PIPESTATUS") {
		if hasSeveralLines(script) {
			inserts = lineNotes(file)
		}
		inserts = append(inserts, pipeChecks(file.Stmts...)...)
	}
	inserts = append(inserts, statusRepeats(file)...)
	return prologue + noteFunction(dir) + fmt.Sprintf(pipeFunctions, dir) + insert(script, inserts), nil
}

// IsPlain reports whether a script is one line in which the shell itself loses no failure, such as "a && b".
// A line that does not parse is left to the shell too.
func IsPlain(script string) bool {
	if hasSeveralLines(script) {
		return false
	}
	file, err := parse(script)
	if err != nil {
		return true
	}
	for node := range syntax.Preorder(file) {
		switch node.(type) {
		case *syntax.ForClause, *syntax.WhileClause:
			return false
		}
		if len(bodyOf(node)) > 1 {
			return false
		}
	}
	return len(pipeChecks(file.Stmts...)) == 0
}

// hasSeveralLines reports whether a script has more than one line, apart from blank ones around it.
func hasSeveralLines(script string) bool { return strings.Contains(strings.TrimSpace(script), "\n") }

// insertion is text to add at an offset in a script.
type insertion struct {
	offset uint
	text   string
}

// insert keeps the order of insertions at one offset.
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
