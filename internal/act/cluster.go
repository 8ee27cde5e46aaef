package act

import (
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// maxWords is how much of a text says what it is about.
	maxWords = 24
	// maxPostings bounds the groups that one word leads to, which keeps grouping linear.
	maxPostings = 48

	fillers = " the and are but can could did does for from had has have here into its may might not now should than that their then there these they this was were what when where which while will with would you also any all been only "
)

// clusters puts texts that say much the same into groups. A text joins the
// group whose first text shares most with it, if that is half of the words
// that either has. So a group's id never depends on what came later.
type clusters struct {
	groups []group
	// exact finds a group by all of a text's words, and byWord by any one of them.
	exact  map[string]int
	byWord map[string][]int
}

type group struct {
	id    record.SignalID
	words []string
	// asked is the last search that looked at the group.
	asked int
}

// seed starts a group with an id that it had before.
func (c *clusters) seed(id record.SignalID, text string) {
	key, words := keyOf(text)
	if _, ok := c.exact[key]; !ok {
		c.groups = append(c.groups, group{id: id, words: words})
		c.note(key, len(c.groups)-1)
	}
}

func (c *clusters) signalOf(text string) record.SignalID {
	key, words := keyOf(text)
	best, ok := c.exact[key]
	if ok {
		return c.groups[best].id
	}
	if best = c.nearest(words); best < 0 {
		id := record.SignalID(string(Finding) + ":" + string(record.NewFields("signal").Add(key).Digest()[:8]))
		best, c.groups = len(c.groups), append(c.groups, group{id: id, words: words})
	}
	c.note(key, best)
	return c.groups[best].id
}

// nearest returns -1 when no group is near enough.
func (c *clusters) nearest(words []string) int {
	best, closest, search := -1, 0.0, len(c.exact)+1
	for _, word := range words {
		for _, i := range c.byWord[word] {
			g := &c.groups[i]
			if g.asked == search {
				continue
			}
			g.asked = search
			if near := likeness(words, g.words); near >= 0.5 && (near > closest || near == closest && i < best) {
				best, closest = i, near
			}
		}
	}
	return best
}

// note makes a group the latest under each of its words, so those that recur are never crowded out.
func (c *clusters) note(key string, i int) {
	if c.exact == nil {
		c.exact, c.byWord = map[string]int{}, map[string][]int{}
	}
	c.exact[key] = i
	for _, word := range c.groups[i].words {
		postings := append(slices.DeleteFunc(c.byWord[word], func(other int) bool { return other == i }), i)
		c.byWord[word] = postings[max(0, len(postings)-maxPostings):]
	}
}

// likeness is the Jaccard index of two sorted sets.
func likeness(a, b []string) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch strings.Compare(a[i], b[j]) {
		case -1:
			i++
		case 1:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return float64(shared) / float64(len(a)+len(b)-shared)
}

func keyOf(text string) (key string, words []string) {
	if words = wordsOf(text); len(words) == 0 {
		return text, nil
	}
	return strings.Join(words, " "), words
}

// wordsOf returns the sorted stems of what a text says, without what differs
// from one loop to the next: paths, numbers and names from the code.
func wordsOf(text string) []string {
	var words []string
	for field := range strings.FieldsSeq(strings.ToLower(withoutVerdict(text))) {
		word := strings.TrimFunc(field, func(c rune) bool { return c != '`' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
		if len(word) < 3 || strings.ContainsAny(word, "`/._(0123456789") || strings.Contains(fillers, " "+word+" ") {
			continue
		}
		if word = stem(word); !slices.Contains(words, word) {
			if words = append(words, word); len(words) == maxWords {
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
		return strings.TrimPrefix(strings.TrimPrefix(text, " "+string(record.VerdictFail)), " "+string(record.VerdictNeedsHuman))
	}
	return text
}

func stem(word string) string {
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= 3 {
			return root
		}
	}
	return word
}
