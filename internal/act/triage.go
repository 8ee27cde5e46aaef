package act

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// Triage brings what others said on a pull request into the Act log, and
// returns the comments that are new to it. It writes nothing to GitHub.
func Triage(ctx context.Context, p *load.Project, number int) ([]record.OutsideComment, error) {
	hub, err := p.Forge(ctx)
	if err != nil {
		return nil, err
	}
	pull, err := hub.Pull(ctx, number)
	if err != nil {
		return nil, err
	}
	comments, err := outsideComments(ctx, hub, pull)
	if err != nil {
		return nil, err
	}
	book, err := ledger.Open(p.Repo)
	if err != nil {
		return nil, err
	}
	log, err := book.ActLog()
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, entry := range log {
		for _, c := range entry.Comments {
			known[c.URL] = true
		}
	}
	comments = slices.DeleteFunc(comments, func(c record.OutsideComment) bool { return known[c.URL] })
	if len(comments) == 0 {
		return comments, nil
	}
	entry := &record.ActEntry{
		Kind: record.ActTriage, At: now(), PR: number, Opened: pull.CreatedAt, Comments: comments,
		Loop: record.LoopID(fmt.Sprintf("pr-%d", number)).PRLoop(),
	}
	loops, err := book.LoopsOfPull(hub.Repo().String(), number)
	if err != nil {
		return nil, err
	}
	if len(loops) > 0 {
		entry.Loop = loops[0]
	}
	return comments, addToLog(ctx, p, book, entry)
}

// outsideComments leaves out the author's words, replies, our own comments and commands to us.
func outsideComments(ctx context.Context, hub forge.Forge, pull *forge.Pull) ([]record.OutsideComment, error) {
	all := []record.OutsideComment{}
	add := func(by forge.User, url, body string) {
		text := clip(intake.OwnWords(body))
		if text != "" && by.Login != pull.User.Login && !strings.Contains(body, render.CommentMarker) &&
			len(intake.Commands(body)) == 0 {
			all = append(all, record.OutsideComment{URL: url, By: by.Login, Class: classify(text), Text: text})
		}
	}
	reviews, err := hub.Reviews(ctx, pull.Number)
	if err != nil {
		return nil, err
	}
	for _, r := range reviews {
		add(r.User, r.URL, r.Body)
	}
	onDiff, err := hub.ReviewComments(ctx, pull.Number)
	if err != nil {
		return nil, err
	}
	for _, c := range onDiff {
		if c.InReplyTo == 0 {
			add(c.User, c.URL, c.Body)
		}
	}
	conversation, err := hub.Comments(ctx, pull.Number)
	for _, c := range conversation {
		// In the conversation, apps post notices such as coverage, which are not reviews.
		if c.User.IsPerson() {
			add(c.User, c.URL, c.Body)
		}
	}
	return all, err
}

// classify sorts a comment by the first class that has one of its words.
func classify(text string) record.CommentClass {
	fields := strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) })
	words := " " + strings.Join(fields, " ") + " "
	if strings.HasPrefix(words, " nit ") || strings.HasPrefix(words, " nitpick ") {
		return record.ClassNoise
	}
	for _, class := range []struct {
		class   record.CommentClass
		phrases string
	}{
		{record.ClassTestGap, "untested,not tested,no test,no tests,missing test,missing tests,add a test," +
			"add tests,needs a test,needs tests,test for,not covered,coverage"},
		{record.ClassBug, "bug,crash,crashes,panic,panics,race,deadlock,leak,leaks,overflow,incorrect,wrong," +
			"broken,breaks,regression,vulnerability,injection,off by one,data loss,corrupt,corrupts"},
		{record.ClassConvention, "convention,conventions,naming,rename,style,idiomatic,consistent,inconsistent," +
			"formatting,lint,typo,changelog,document"},
		{record.ClassNoise, "lgtm,looks good,thanks,thank you,nice,great,ship it"},
	} {
		for phrase := range strings.SplitSeq(class.phrases, ",") {
			if strings.Contains(words, " "+phrase+" ") {
				return class.class
			}
		}
	}
	if len(wordsOf(text)) < 2 {
		return record.ClassNoise
	}
	return record.ClassOther
}
