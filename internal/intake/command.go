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
	// recheckVerb asks for a new verdict, and decides nothing.
	recheckVerb = "recheck"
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

// AsksRecheck reports whether a comment has the command `/pdca recheck`.
func AsksRecheck(comment string) bool {
	source := []byte(strings.TrimPrefix(comment, bom))
	return slices.ContainsFunc(paragraphLines(source), func(line text.Segment) bool {
		words, ok := commandWords(line.Value(source))
		return ok && verbOf(words) == recheckVerb
	})
}

// commandWords returns the words after /pdca, if a line begins with that.
func commandWords(line []byte) (words []string, ok bool) {
	words = strings.Fields(string(line))
	if !strings.EqualFold(firstOf(words), commandWord) {
		return nil, false
	}
	return words[1:], true
}

func verbOf(words []string) string { return strings.ToLower(strings.Trim(firstOf(words), "-:,.")) }

// Commands reads the commands in a comment that decide something. Only a line of an
// ordinary paragraph that begins with /pdca is one: never a quotation, a list or code.
// A command with no reason of its own takes the comment's other paragraphs.
func Commands(comment string) []Command {
	if !strings.Contains(strings.ToLower(comment), commandWord) {
		return nil
	}
	source := []byte(strings.TrimPrefix(comment, bom))
	var (
		commands  []Command
		otherText []byte
		copied    int
	)
	for _, line := range paragraphLines(source) {
		words, ok := commandWords(line.Value(source))
		if !ok {
			continue
		}
		if verbOf(words) != recheckVerb {
			commands = append(commands, readCommand(words))
		}
		otherText = append(otherText, source[copied:line.Start]...)
		copied = line.Stop
	}
	otherText = append(otherText, source[copied:]...)
	defaultReason := strings.TrimSpace(strings.ReplaceAll(string(otherText), "\r\n", "\n"))
	if record.IsPlaceholder(defaultReason) {
		defaultReason = ""
	}
	for i := range commands {
		c := &commands[i]
		if c.Reason == "" || record.IsPlaceholder(c.Reason) {
			c.Reason = defaultReason
		}
		if c.Err == nil {
			c.Err = c.validate()
		}
	}
	return commands
}

// paragraphLines returns the lines of top-level paragraphs, but for those that
// begin inside a code span or an HTML comment.
func paragraphLines(source []byte) []text.Segment {
	document := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewRawHTMLParser(), 2),
		),
	).Parse(text.NewReader(source))

	var lines []text.Segment
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindParagraph {
			continue
		}
		startsText := map[int]bool{}
		for inline := block.FirstChild(); inline != nil; inline = inline.NextSibling() {
			if plain, ok := inline.(*ast.Text); ok {
				startsText[plain.Segment.Start] = true
			}
		}
		for i := range block.Lines().Len() {
			if line := block.Lines().At(i); startsText[line.Start] {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// readCommand reads the words after /pdca.
func readCommand(words []string) Command {
	verbs := []string{
		string(record.TokenAccept), clearVerb, string(record.TokenIterateDo),
		string(record.TokenIteratePlan), string(record.TokenDiscontinue), recheckVerb,
	}
	verb := verbOf(words)
	if !slices.Contains(verbs, verb) {
		return Command{Err: fmt.Errorf("%.40q is not a command%s", verb, suggest.Hint(verb, verbs))}
	}
	words = words[1:]

	var c Command
	if seal := strings.ToLower(unquoted(firstOf(words))); record.IsSeal(seal) {
		c.Seal, words = record.Seal(seal), words[1:]
	}
	if verb == clearVerb {
		c.Names, words = cutNames(words)
	} else {
		c.Token = record.Token(verb)
	}
	if firstOf(words) == "--reason" {
		words = words[1:]
	}
	c.Reason = strings.Join(words, " ")
	return c
}

// cutNames splits the findings and gates off the front of words. The list goes
// on after a comma, or if the next word is a finding's id.
func cutNames(words []string) (names, rest []string) {
	for i, word := range words {
		for name := range strings.SplitSeq(unquoted(word), ",") {
			names = append(names, unquoted(name))
		}
		rest = words[i+1:]
		if !strings.HasSuffix(word, ",") && !strings.HasPrefix(unquoted(firstOf(rest)), "f-") {
			break
		}
	}
	return names, rest
}

func firstOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

// unquoted drops the backticks and punctuation around a word.
func unquoted(word string) string { return strings.Trim(word, "`:,.") }

// validate refuses an accept or a clearance that does not say what it is for.
// A rejection always counts, because ignoring one would let a change through.
func (c *Command) validate() error {
	switch {
	case c.Token.Iterates() || c.Token == record.TokenDiscontinue:
		return nil
	case c.Seal == "":
		return fmt.Errorf("it does not name the change; copy the whole line that begins with %s", commandWord)
	case c.Token == "" && (len(c.Names) == 0 || c.Reason == ""):
		return fmt.Errorf("%s needs a finding or a gate, and a reason", clearVerb)
	}
	return nil
}
