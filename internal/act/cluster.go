package act

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// maxWords is how much of a text says what it is about.
	maxWords = 24
	// maxPostings bounds the groups that one word leads to, which keeps grouping linear.
	maxPostings = 32

	fillers = " the and are but can could did does for from had has have here into its may might " +
		"not now should than that their then there these they this was were what when where which while " +
		"will with would you also any all been only "
)

// clusters puts texts that say much the same into groups. A text joins the
// group whose first text shares most with it, if that is half of the words
// that either has. So a group's id never depends on what came later.
type clusters struct {
	groups []group
	// exact finds a group by all of a text's words.
	exact map[string]int
	words map[string]*word
}

// Each call of nearest has a number. It writes that to the search field of the groups and words that it visits,
// in place of building a set of them.
type (
	group struct {
		id     record.SignalID
		words  []*word
		search int
	}
	word struct {
		// groups are the latest that have the word.
		groups []int
		search int
	}
)

// seed starts a group with an id that it had before.
func (c *clusters) seed(id record.SignalID, text string) {
	key, words := c.read(text)
	if _, ok := c.exact[key]; !ok {
		c.groups = append(c.groups, group{id: id, words: words})
		c.index(key, len(c.groups)-1)
	}
}

func (c *clusters) signalOf(text string) record.SignalID {
	key, words := c.read(text)
	best, ok := c.exact[key]
	if ok {
		return c.groups[best].id
	}
	if best = c.nearest(words); best < 0 {
		id := record.SignalID(string(Finding) + ":" + string(record.NewFields("signal").Add(key).Digest()[:8]))
		best, c.groups = len(c.groups), append(c.groups, group{id: id, words: words})
	}
	c.index(key, best)
	return c.groups[best].id
}

func (c *clusters) read(text string) (key string, words []*word) {
	if c.exact == nil {
		c.exact, c.words = map[string]int{}, map[string]*word{}
	}
	stems := wordsOf(text)
	for _, stem := range stems {
		if c.words[stem] == nil {
			c.words[stem] = &word{}
		}
		words = append(words, c.words[stem])
	}
	return cmp.Or(strings.Join(stems, " "), text), words
}

// nearest returns -1 when no group is near enough.
func (c *clusters) nearest(words []*word) int {
	best, closest, search := -1, 0.0, len(c.exact)+1
	for _, w := range words {
		w.search = search
	}
	for _, w := range words {
		for _, i := range w.groups {
			g, shared := &c.groups[i], 0
			if g.search == search {
				continue
			}
			g.search = search
			for _, theirs := range g.words {
				if theirs.search == search {
					shared++
				}
			}
			if near := float64(shared) / float64(len(words)+len(g.words)-shared); near >= 0.5 && near > closest {
				best, closest = i, near
			}
		}
	}
	return best
}

// index makes a group the latest under each of its words, so those that recur are never crowded out.
func (c *clusters) index(key string, i int) {
	c.exact[key] = i
	for _, w := range c.groups[i].words {
		w.groups = append(slices.DeleteFunc(w.groups, func(other int) bool { return other == i }), i)
		w.groups = w.groups[max(0, len(w.groups)-maxPostings):]
	}
}

// wordsOf returns the sorted stems of what a text says, without what differs
// from one loop to the next: paths, numbers and names from the code.
func wordsOf(text string) []string {
	var words []string
	for field := range strings.FieldsSeq(strings.ToLower(withoutVerdict(text))) {
		w := strings.TrimFunc(field, func(c rune) bool {
			return c != '`' && !unicode.IsLetter(c) && !unicode.IsDigit(c)
		})
		if len(w) < 3 || strings.ContainsAny(w, "`/._(0123456789") || strings.Contains(fillers, " "+w+" ") {
			continue
		}
		if w = stem(w); !slices.Contains(words, w) {
			words = append(words, w)
			if len(words) == maxWords {
				break
			}
		}
	}
	slices.Sort(words)
	return words
}

// withoutVerdict drops the "C4 Verification FAIL" that unrelated findings begin with.
func withoutVerdict(text string) string {
	id, _, _ := strings.Cut(text, " ")
	if element := record.Element(id); slices.Contains(record.Elements, element) {
		text = strings.TrimPrefix(text, element.Label())
		text = strings.TrimPrefix(text, " "+string(record.VerdictFail))
		return strings.TrimPrefix(text, " "+string(record.VerdictNeedsHuman))
	}
	return text
}

func stem(w string) string {
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if root, ok := strings.CutSuffix(w, ending); ok && len(root) >= 3 {
			return root
		}
	}
	return w
}
