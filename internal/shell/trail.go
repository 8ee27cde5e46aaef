package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// noteCall notes a line and hands on $?. The "&& :" keeps -e from acting on that
// status, and the redirection keeps the call out of what "set -x" prints.
const noteCall = `{ pdca_at %d $? && :; } 2>/dev/null; `

// noteFunction defines what noteCall calls. It writes the line's number to a file.
func noteFunction(file string) string {
	quoted := "'" + strings.ReplaceAll(file, "'", `'\''`) + "'"
	return `pdca_at() { echo "$1" >|` + quoted + ` || :; return "$2"; }; `
}

// lineNotes puts a noteCall before each outermost statement, if there are several.
func lineNotes(file *syntax.File) []insertion {
	if len(file.Stmts) < 2 {
		return nil
	}
	var notes []insertion
	for _, stmt := range file.Stmts {
		notes = append(notes, insertion{stmt.Pos().Offset(), fmt.Sprintf(noteCall, stmt.Pos().Line())})
	}
	return notes
}
