package terminal

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// questionDelay is far longer than the gap between keys that were typed ahead or pasted, and too short to wait for.
const questionDelay = 100 * time.Millisecond

// question asks whether to sign. It appears a moment after the key that asked for it, and
// takes no yes until then, so that a yes is always an answer to something that was on the screen.
type question struct {
	token record.Token
	shown bool
}

func (s *screen) ask(token record.Token) tea.Cmd {
	if why := s.whyNot(token); why != "" {
		open := s.firstOpen()
		if open != "" && token == record.TokenAccept {
			s.goToFinding(open)
			why = "This stands in the way. Settle it with x, or send the change back with R."
		}
		s.tell(why)
		return nil
	}
	q := &question{token: token}
	s.question = q
	return tea.Tick(questionDelay, func(time.Time) tea.Msg { return q })
}

func (s *screen) pressInQuestion(key string) tea.Cmd {
	q := s.question
	switch yes := key == "y" || key == "Y"; {
	case yes && q.shown:
		return s.leave(Sign)
	case yes:
	case key == "enter":
		s.tell("Press y to sign, or any other key to go back.")
	case key == "e" && q.token != "":
		s.question = nil
		s.editReason(q.token)
	default:
		s.question = nil
	}
	return nil
}
