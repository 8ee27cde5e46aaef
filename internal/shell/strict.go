package shell

import (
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

// Strict returns a script that fails as soon as one of the given one's lines
// does. A script of one line is returned as it is.
func Strict(script string) (string, error) {
	script = strings.ReplaceAll(script, "\r\n", "\n")
	if !strings.Contains(strings.TrimSpace(script), "\n") {
		return script, nil
	}
	file, err := parse(script)
	if err != nil {
		return "", err
	}
	var ends []uint
	syntax.Walk(file, func(node syntax.Node) bool {
		for _, stmt := range bodyOf(node) {
			if escapesErrexit(stmt) {
				ends = append(ends, endOf(stmt))
			}
		}
		// What is inside $(...) computes a value, and is no line of the script.
		_, isWord := node.(*syntax.Word)
		return !isWord
	})
	slices.Sort(ends)
	for _, end := range slices.Backward(ends) {
		script = script[:end] + repeatStatus + script[end:]
	}
	return prologue + script, nil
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
