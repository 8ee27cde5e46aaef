package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// unbounded is the width of a page whose lines the terminal wraps by itself.
const unbounded = math.MaxInt32

const plainHelp = `Type one of these:
  accept [NOTE]           accept exactly this content
  back [REASON]           send it back for another attempt
  replan [REASON]         send it back for a new brief
  discontinue REASON      end the loop for good
  comment PATH:LINE TEXT  comment on a line; -LINE is a removed one
  clear ID REASON         clear a finding or waive a gate
  sign                    sign your clearances, and decide later
  show PATH               read a whole file, even a folded one
  all                     read the whole change
  skip, quit              decide later; what you typed is kept
With no TEXT or REASON, comment and clear take yours back.`

// Plain prints a review from top to bottom, and reads commands line by line. It never moves the
// cursor and uses no colour, which suits a screen reader and a terminal that can do no more.
func Plain(ctx context.Context, r Review) (sheet.Answer, Exit, error) {
	d := &dialogue{page: newPage(r), in: bufio.NewReader(r.In)}
	d.say(strings.TrimSpace(fmt.Sprintf("%s %s, into %s", r.Turn, r.Sheet.Loop.Short(), name(r.Sheet.Target))))
	d.print(func(spot) bool { return true })
	if typed := Typed(r.Answer); typed != "" {
		d.say("Kept from before, and not signed yet: " + typed + ".")
	}
	d.say(plainHelp)
	exit, err := d.converse(ctx)
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		err = nil
	}
	return d.Answer, exit, err
}

type dialogue struct {
	*page
	in *bufio.Reader
}

func (d *dialogue) say(text string) { fmt.Fprintln(d.Out, text) }

func (d *dialogue) print(match func(spot) bool) {
	d.layOut(unbounded)
	var b strings.Builder
	for _, r := range d.rows {
		if match(r.spot) {
			r.parts = clip(r.parts, unbounded)
			b.WriteString(strings.TrimRight(r.text(), " ") + "\n")
		}
	}
	d.say(b.String())
}

// read waits for a line, or for an interrupt.
func (d *dialogue) read(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(d.Out, prompt)
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = d.in.ReadString('\n')
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("read your answer: %w", err)
		}
		return strings.TrimSpace(line), nil
	}
}

func (d *dialogue) converse(ctx context.Context) (Exit, error) {
	decisions := map[string]record.Token{
		"accept": record.TokenAccept, "back": record.TokenIterateDo, "replan": record.TokenIteratePlan,
		"discontinue": record.TokenDiscontinue, "sign": "",
	}
	for {
		line, err := d.read(ctx, "Your decision on "+d.Sheet.Loop.Short()+": ")
		if err != nil {
			return Stop, err
		}
		word, rest := firstWord(line)
		word = strings.ToLower(word)
		token, decides := decisions[word]
		switch {
		case word == "skip":
			return Skip, nil
		case word == "quit" || word == "q":
			return Stop, nil
		case decides:
			sure, err := d.confirm(ctx, token, rest)
			if err != nil {
				return Stop, err
			}
			if sure {
				d.Answer.Token = token
				return Sign, nil
			}
		default:
			if err := d.do(word, rest); err != nil {
				d.say(name(err.Error()))
			}
		}
	}
}

func firstWord(s string) (word, rest string) {
	word, rest, _ = strings.Cut(s, " ")
	return word, strings.TrimSpace(rest)
}

// confirm says what a decision would sign, and reports whether the person wants that.
func (d *dialogue) confirm(ctx context.Context, token record.Token, reason string) (bool, error) {
	if reason != "" {
		if err := d.setReason(reason); err != nil {
			return false, err
		}
	}
	if why := d.whyNot(token); why != "" {
		d.say(why)
		return false, nil
	}
	for _, line := range d.toSign(token) {
		d.say(row{parts: line}.text())
	}
	answer, err := d.read(ctx, "Type yes to sign: ")
	return strings.EqualFold(answer, "yes"), err
}

// do carries out a command that decides nothing.
func (d *dialogue) do(word, rest string) error {
	switch word {
	case "":
	case "all":
		d.sinceOnly = false
		d.print(func(at spot) bool { return at.path != "" })
	case "show":
		d.sinceOnly = false
		if d.file(rest) == nil {
			return fmt.Errorf("%q is not a file of the change", rest)
		}
		d.unfold(rest)
		if err := d.widen(rest, 1, unbounded); err != nil {
			return err
		}
		d.print(func(at spot) bool { return at.path == rest })
	case "clear":
		id, reason := firstWord(rest)
		if !d.Sheet.NeedsClearing(id) {
			return fmt.Errorf("%q is neither an open finding nor a red gate", id)
		}
		return d.noted(d.setClearance(id, reason))
	case "comment":
		return d.commentOn(rest)
	default:
		d.say(plainHelp)
	}
	return nil
}

func (d *dialogue) noted(err error) error {
	if typed := Typed(d.Answer); typed != "" {
		d.say("Not signed yet: " + typed + ".")
	}
	return err
}

// commentOn takes "PATH[:LINE] TEXT". It knows the path by the change's files, as one may have spaces and colons.
func (d *dialogue) commentOn(words string) error {
	var path string
	for _, f := range d.Sheet.Files {
		begins := strings.HasPrefix(words+" ", f.Path+" ") || strings.HasPrefix(words, f.Path+":")
		if begins && len(f.Path) > len(path) {
			path = f.Path
		}
	}
	if path == "" {
		return errors.New("begin with a file of the change, as in: comment PATH:LINE TEXT")
	}
	number, text := firstWord(words[len(path):])
	var at place
	if number = strings.Trim(number, ":"); number != "" {
		if _, err := fmt.Sscanf(number, "%d", &at.line); err != nil {
			return fmt.Errorf("%q is not the number of a line", number)
		}
	}
	if at.line < 0 {
		at = place{record.Before, -at.line}
	}
	d.sinceOnly = false
	if at.side == record.After && at.line != 0 {
		if err := d.widen(path, at.line, at.line); err != nil {
			return err
		}
	}
	d.unfold(path)
	d.layOut(unbounded)
	isThere := func(s spot) bool {
		return s.kind == kindCode && s.path == path &&
			(at == place{line: s.new} || s.new == 0 && at == place{record.Before, s.old})
	}
	index, c := d.commentAt(path, at)
	if index == len(d.Answer.Comments) {
		if at.line != 0 && d.find(isThere) < 0 {
			return fmt.Errorf("%s has no line %s", path, number)
		}
		if why := d.whyNoComment(path); why != "" {
			return errors.New(why)
		}
	}
	c.Text = text
	return d.noted(d.setComment(index, c))
}
