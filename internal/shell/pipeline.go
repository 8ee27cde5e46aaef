package shell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Not every /bin/sh has "set -o pipefail". So each command that feeds another leaves its failure in a file, named
// by its offset in the script, and the pipeline ends by reading those files from right to left:
//
//	a | b    becomes    { ( trap 'pdca_fed 0 $?' EXIT; a ) | b; pdca_piped $? 0; }
//
// A trap leaves -e in force within the command, as "||" would not. A failure that cannot be noted ends the script.
const pipeFunctions = `pdca_fed() { [ "$2" = 0 ] || echo "$2" >|%[1]s/"$1" || kill $$; }; ` +
	`pdca_piped() { pdca_worst=$1; shift; for pdca_n in "$@"; do if [ -s %[1]s/"$pdca_n" ]; then ` +
	`[ "$pdca_worst" != 0 ] || read -r pdca_worst <%[1]s/"$pdca_n"; : >|%[1]s/"$pdca_n"; fi; done; ` +
	`return "$pdca_worst"; }; `

// pipeChecks returns what makes the pipelines among some statements fail if any of their commands does.
// It passes over conditions and negations, where one more failure could make the script pass.
func pipeChecks(stmts ...*syntax.Stmt) []insertion {
	var checks []insertion
	for _, stmt := range stmts {
		if stmt.Negated || stmt.Background {
			continue
		}
		if commands := piped(stmt); len(commands) > 1 {
			checks = slices.Concat(checks, checkPipeline(commands), pipeChecks(commands...))
			continue
		}
		checks = append(checks, pipeChecks(meantToPass(stmt.Cmd)...)...)
	}
	return checks
}

// meantToPass returns the statements directly within a construct, less those that are its condition.
func meantToPass(cmd syntax.Command) []*syntax.Stmt {
	switch c := cmd.(type) {
	case *syntax.BinaryCmd:
		if c.Op == syntax.AndStmt && jumps(c.Y) || skipsTheRest(c.Y) {
			return []*syntax.Stmt{c.Y}
		}
		return []*syntax.Stmt{c.X, c.Y}
	case *syntax.FuncDecl:
		return []*syntax.Stmt{c.Body}
	case *syntax.IfClause:
		if c.Else != nil {
			return slices.Concat(c.Then, meantToPass(c.Else))
		}
	case *syntax.CaseClause:
		var stmts []*syntax.Stmt
		for _, item := range c.Items {
			stmts = append(stmts, item.Stmts...)
		}
		return stmts
	}
	return bodyOf(cmd)
}

// skipsTheRest reports whether a statement leaves with no failure, as in "git diff | grep x || exit 0".
func skipsTheRest(stmt *syntax.Stmt) bool {
	if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		return skipsTheRest(block.Stmts[len(block.Stmts)-1])
	}
	return slices.Contains([]string{"exit 0", "return 0", "break", "continue"}, strings.Join(wordsOf(stmt), " "))
}

// piped returns the commands of a pipeline, and of any other statement that statement.
func piped(stmt *syntax.Stmt) []*syntax.Stmt {
	pipe, ok := stmt.Cmd.(*syntax.BinaryCmd)
	if !ok || pipe.Op != syntax.Pipe && pipe.Op != syntax.PipeAll {
		return []*syntax.Stmt{stmt}
	}
	return slices.Concat(piped(pipe.X), piped(pipe.Y))
}

func checkPipeline(commands []*syntax.Stmt) []insertion {
	last := commands[len(commands)-1]
	if isQuietGrep(wordsOf(last)) {
		return nil
	}
	checks := []insertion{{commands[0].Pos().Offset(), "{ "}}
	var names string
	for _, command := range commands[:len(commands)-1] {
		// It ends only by failing to write.
		if words := wordsOf(command); len(words) > 0 && words[0] == "yes" {
			continue
		}
		at := command.Pos().Offset()
		names = fmt.Sprintf(" %d%s", at, names)
		checks = append(checks,
			insertion{at, fmt.Sprintf(`( trap 'pdca_fed %d $?' EXIT; `, at)}, insertion{endOf(command), " )"})
	}
	return append(checks, insertion{endOf(last), "; pdca_piped $?" + names + "; }"})
}

// isQuietGrep reports whether a command is "grep -q". That is the author's own test of the output,
// and it stops reading at the first match, which fails whatever still writes.
func isQuietGrep(words []string) bool {
	if len(words) == 0 || !strings.HasSuffix(words[0], "grep") {
		return false
	}
	return slices.ContainsFunc(words[1:], regexp.MustCompile(`^(-[EFGPaiorsvwxz]*q[a-zA-Z]*|--quiet)$`).MatchString)
}
