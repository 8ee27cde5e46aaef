package intake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

const (
	commandWord = "/pdca"
	clearVerb   = "clear"
)

// Command is a line of a comment on GitHub: "/pdca <verb> [<seal>] [<ids>] [<reason>]".
type Command struct {
	// Token is empty for a clearance, which has Names: findings and gates.
	Token  record.Token
	Names  []string
	Seal   record.Seal
	Reason string
	// Err says why the line decides nothing.
	Err error
}

// Commands reads the commands in a comment. Only a line of an ordinary
// paragraph that begins with /pdca is one: never a quotation, a list or code.
// A command with no reason of its own takes the comment's other paragraphs.
func Commands(comment string) []Command {
	if !strings.Contains(strings.ToLower(comment), commandWord) {
		return nil
	}
	source := []byte(strings.TrimPrefix(comment, "\uFEFF"))
	document := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewRawHTMLParser(), 2),
	)).Parse(text.NewReader(source))
	var (
		commands []Command
		prose    []byte
		from     int
	)
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindParagraph {
			continue
		}
		// A line inside a code span or an HTML comment starts no text of the paragraph's own.
		starts := map[int]bool{}
		for inline := block.FirstChild(); inline != nil; inline = inline.NextSibling() {
			if plain, ok := inline.(*ast.Text); ok {
				starts[plain.Segment.Start] = true
			}
		}
		for i := range block.Lines().Len() {
			line := block.Lines().At(i)
			if words := strings.Fields(string(line.Value(source))); starts[line.Start] && len(words) > 0 && strings.EqualFold(words[0], commandWord) {
				commands = append(commands, Command{})
				commands[len(commands)-1].read(words[1:])
				prose, from = append(prose, source[from:line.Start]...), line.Stop
			}
		}
	}
	rest := strings.TrimSpace(strings.ReplaceAll(string(append(prose, source[from:]...)), "\r\n", "\n"))
	for i := range commands {
		commands[i].finish(rest)
	}
	return commands
}

func (c *Command) read(words []string) {
	next := func(is func(string) bool) string {
		if len(words) == 0 || !is(words[0]) {
			return ""
		}
		word := words[0]
		words = words[1:]
		return word
	}
	anything := func(string) bool { return true }
	verbs := []string{string(record.TokenAccept), clearVerb, string(record.TokenIterateDo), string(record.TokenIteratePlan), string(record.TokenDiscontinue)}
	verb := strings.ToLower(strings.Trim(next(anything), "-:,."))
	if !slices.Contains(verbs, verb) {
		c.Err = fmt.Errorf("%.40q is not a command%s", verb, suggest.Hint(verb, verbs))
		return
	}
	bare := func(word string) string { return strings.Trim(word, "`:,.") }
	c.Seal = record.Seal(strings.ToLower(bare(next(func(word string) bool { return record.IsSeal(strings.ToLower(bare(word))) }))))
	if verb != clearVerb {
		c.Token = record.Token(verb)
	}
	for more := verb == clearVerb; more && len(words) > 0; {
		word := next(anything)
		for name := range strings.SplitSeq(bare(word), ",") {
			c.Names = append(c.Names, bare(name))
		}
		more = strings.HasSuffix(word, ",") || len(words) > 0 && strings.HasPrefix(bare(words[0]), "f-")
	}
	next(func(word string) bool { return word == "--reason" })
	c.Reason = strings.Join(words, " ")
}

// finish refuses a grant that does not say what it is for. A refusal always
// counts, because ignoring one would let a change through.
func (c *Command) finish(prose string) {
	if c.Reason == "" || c.Reason == "WHY" {
		c.Reason = prose
	}
	switch {
	case c.Err != nil || c.Token.Iterates() || c.Token == record.TokenDiscontinue:
	case c.Seal == "":
		c.Err = fmt.Errorf("it does not name the change; copy the whole line that begins with %s", commandWord)
	case c.Token == "" && (len(c.Names) == 0 || c.Reason == ""):
		c.Err = fmt.Errorf("%s needs a finding or a gate, and a reason", clearVerb)
	}
}
