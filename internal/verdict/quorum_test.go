package verdict

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

// acceptedBy adds a signed accept for each name, and one on the forge for each "@login".
func (l prLoop) acceptedBy(names ...string) prLoop {
	for _, name := range names {
		if login, ok := strings.CutPrefix(name, "@"); ok {
			st := Statement{Token: record.TokenAccept, Note: record.Note{By: login}}
			l.Attested = append(l.Attested, st.decision(l.Snapshot, record.KindSignoff))
			continue
		}
		l.decided(record.TokenAccept, func(d *record.Decision) { d.By = name })
	}
	return l
}

func TestWhoMustAccept(t *testing.T) {
	const (
		two   = "[approval]\ncount = 2\n"
		tied  = "[approval.logins]\nann = 'Anna'\n"
		other = "[approval]\nself_accept = false\n"
		rule  = "[[approval.rules]]\npaths = ['*.go']\n"
		agent = "[[approval.rules]]\nbuilt_by_agent = true\ncount = 2\n"
	)
	byAgent := func(s *Snapshot) {
		s.Bundle.Telemetry = &record.Telemetry{Calls: []record.Call{{Role: record.Builder, Runner: record.Command}}}
	}
	oneKey := func(s *Snapshot) { s.Signatures[0].Key, s.Signatures[1].Key = "k", "k" }
	for _, c := range []struct {
		policy, names string
		edit          func(*Snapshot)
		// needs is how the reason ends. It is empty for a loop that is done.
		needs string
	}{
		{two, "", nil, "2 people"},
		{two, "ann bob", nil, ""},
		{two, "@anna @bob", nil, ""},
		{two, "ann ann", nil, "1 more person"},
		{two, "ann bob", oneKey, "1 more person"},
		{two, "ann @bob", nil, "1 more person"},
		{two + tied, "ann @bob", nil, ""},
		{two + tied, "ann @anna", nil, "1 more person"},
		{other, "ann", nil, "1 person other than its author"},
		{other + tied, "@anna", nil, "1 person other than its author"},
		{other, "bob", nil, ""},
		{rule + "from = ['ann']", "@ann", nil, "ann (it touches a.go)"},
		{tied + rule + "from = ['ann']", "@anna", nil, ""},
		{tied + rule + "from = ['@anna']", "ann", nil, ""},
		{rule + "count = 2\nfrom = ['ann', 'bob', 'cy']", "bob dee", nil, "1 of ann, cy (it touches a.go)"},
		{"[[approval.rules]]\npaths = ['auth']\ncount = 2", "bob", nil, ""},
		{agent, "bob", nil, ""},
		{agent, "bob", byAgent, "1 more person (an agent built it)"},
		{agent + "paths = ['auth']", "bob", byAgent, ""},
	} {
		parsed, err := config.Parse([]byte(c.policy))
		if err != nil {
			t.Fatal(err)
		}
		l := readyLoop().acceptedBy(strings.Fields(c.names)...)
		l.Config.Approval, l.Authors = parsed.Approval, []string{"Ann"}
		if c.edit != nil {
			c.edit(l.Snapshot)
		}
		if v := Of(l.Snapshot); v.Done() != (c.needs == "") || !strings.HasSuffix(v.Reason(), c.needs) {
			t.Errorf("%q, accepted by %q: got %s, %q; want %q", c.policy, c.names, v.Status(), v.Reason(), c.needs)
		}
	}
}

// Clones decide and pull at random. Once all is merged, in any order of files,
// the loop is accepted if and only if some accept was made knowing every rejection.
func TestOnlyAnAcceptThatSawEveryRejectionStands(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var (
			clones     [3][]*record.Decision
			all        []*record.Decision
			rejections int
		)
		mostSeen := -1
		for step := range rapid.IntRange(1, 10).Draw(t, "steps") {
			clone := &clones[rapid.IntRange(0, 2).Draw(t, "clone")]
			for _, d := range clones[rapid.IntRange(0, 2).Draw(t, "pulls from")] {
				if !slices.Contains(*clone, d) {
					*clone = append(*clone, d)
				}
			}
			l, token := readyLoop(), record.TokenAccept
			if rapid.IntRange(0, 3).Draw(t, "rejects") == 0 {
				l, token = l.changed("two"), record.TokenIterateDo
				rejections++
			} else {
				mostSeen = max(mostSeen, len(Refusals(*clone)))
			}
			l.Bundle.Decisions = *clone
			l.decided(token, func(d *record.Decision) { d.By = strconv.Itoa(step) })
			*clone = l.Bundle.Decisions
			all = append(all, (*clone)[len(*clone)-1])
		}
		merged := readyLoop()
		merged.Bundle.Decisions = rapid.Permutation(all).Draw(t, "order")
		merged.Signatures = slices.Repeat([]Signature{{Valid: true}}, len(all))
		if stands := derive(merged.Snapshot).accept() != nil; stands != (mostSeen == rejections) {
			t.Fatalf("stands is %v, and the best informed accept saw %d of %d rejections", stands, mostSeen, rejections)
		}
	})
}
