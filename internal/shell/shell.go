// Package shell reads the shell commands that people write in pdca.toml and in briefs. It runs nothing.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parse reads a script as any /bin/sh would. On some systems that is Bash, which takes more.
func parse(script string) (*syntax.File, error) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(script), "")
	if err == nil {
		return file, nil
	}
	return syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(script), "")
}

// Commands returns the words of each simple command in a script, however deeply
// it is nested, without their quotes. A file that is a command's input counts as
// its last word. Of a script that does not parse, each line is taken as a command.
func Commands(script string) [][]string {
	var commands [][]string
	file, err := parse(script)
	if err != nil {
		for line := range strings.Lines(script) {
			commands = append(commands, strings.Fields(line))
		}
		return commands
	}
	for node := range syntax.Preorder(file) {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		if words := wordsOf(stmt); len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

func wordsOf(stmt *syntax.Stmt) []string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, unquote(word.Parts))
	}
	for _, redirect := range stmt.Redirs {
		if redirect.Op == syntax.RdrIn {
			words = append(words, unquote(redirect.Word.Parts))
		}
	}
	return words
}

// Computed stands in a word for a part that only a run can tell, such as $(pwd).
const Computed = "${}"

// unquote returns a word's text, with a variable as ${NAME}.
func unquote(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(p.Value)
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquote(p.Parts))
		case *syntax.ParamExp:
			if p.Param != nil {
				text.WriteString("${" + p.Param.Value + "}")
			}
		default:
			text.WriteString(Computed)
		}
	}
	return text.String()
}
