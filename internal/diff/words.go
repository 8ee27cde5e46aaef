package diff

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

const (
	// minLikeness is the share of their text that two lines must have in common to be one line, edited.
	minLikeness = 0.5
	// maxPairs bounds the search for lines that are alike in one edit.
	maxPairs = 10_000
	// maxWordsSize bounds the part of a line that is compared word by word, and maxWords its words and spaces.
	maxWordsSize = 4096
	maxWords     = 500
)

// changedWords finds the counterparts among removed and added lines, and returns
// for each line the stretches in which it differs from its own. One that has none gets nil.
func changedWords(removed, added []string) (inRemoved, inAdded [][]stretch) {
	inRemoved, inAdded = make([][]stretch, len(removed)), make([][]stretch, len(added))
	for _, p := range counterparts(removed, added) {
		before, _ := cutEnd(removed[p.removed])
		after, _ := cutEnd(added[p.added])
		inRemoved[p.removed], inAdded[p.added] = compareWords(before, after)
	}
	return inRemoved, inAdded
}

func wordBags(text []string) []bag {
	bags := make([]bag, len(text))
	for i, line := range text {
		bags[i] = newBag(slices.Values(splitWords(line[:min(len(line), maxWordsSize)])))
	}
	return bags
}

type pair struct{ removed, added int }

// likeness is from minLikeness to 1 for lines that may be counterparts, and otherwise 0.
func likeness(a, b bag) float64 {
	if a.size+b.size == 0 {
		return minLikeness
	}
	if share := float64(2*a.shared(b)) / float64(a.size+b.size); share >= minLikeness {
		return share
	}
	return 0
}

// counterparts pairs the lines that are alike. Where equally many are left between two pairs, they pair off in order.
func counterparts(removed, added []string) (pairs []pair) {
	var alike []pair
	if n := len(removed) * len(added); n > 1 && n <= maxPairs {
		alike = mostAlike(wordBags(removed), wordBags(added))
	}
	next := pair{}
	for _, p := range append(alike, pair{len(removed), len(added)}) {
		if p.removed-next.removed == p.added-next.added {
			for ; next.removed < p.removed; next.removed, next.added = next.removed+1, next.added+1 {
				pairs = append(pairs, next)
			}
		}
		pairs, next = append(pairs, p), pair{p.removed + 1, p.added + 1}
	}
	return pairs[:len(pairs)-1] // The last is only the end of both sides.
}

// mostAlike pairs lines, keeping their order, so that the pairs are as alike as can be.
func mostAlike(removed, added []bag) (pairs []pair) {
	// best[i][j] is the most likeness that removed[i:] and added[j:] can have in sum.
	best := make([][]float64, len(removed)+1)
	for i := range best {
		best[i] = make([]float64, len(added)+1)
	}
	for i := range slices.Backward(removed) {
		for j := range slices.Backward(added) {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+likeness(removed[i], added[j]))
		}
	}
	for i, j := 0, 0; i < len(removed) && j < len(added); {
		switch like := likeness(removed[i], added[j]); {
		case like > 0 && best[i][j] == best[i+1][j+1]+like:
			pairs = append(pairs, pair{i, j})
			i, j = i+1, j+1
		case best[i][j] == best[i+1][j]:
			i++
		default:
			j++
		}
	}
	return pairs
}

// compareWords returns the stretches in which two lines differ. Both are nil if so
// little is left that marking words would say less than the two lines do.
func compareWords(before, after string) (inBefore, inAfter []stretch) {
	head, tail := commonEnds(before, after)
	from, to := splitMiddle(before[head:len(before)-tail]), splitMiddle(after[head:len(after)-tail])
	fromAt, toAt := offsets(from, head), offsets(to, head)
	inBefore, inAfter = []stretch{}, []stretch{}
	for _, e := range lines.Edits(from, to) {
		x, y := stretch{fromAt[e.OldStart], fromAt[e.OldEnd]}, stretch{toAt[e.NewStart], toAt[e.NewEnd]}
		// One phrase reads better than its words with the spaces and dots between them left out.
		if last := len(inBefore) - 1; last >= 0 && isGlue(before[inBefore[last].end:x.start]) {
			inBefore[last].end, inAfter[last].end = x.end, y.end
		} else {
			inBefore, inAfter = append(inBefore, x), append(inAfter, y)
		}
	}
	kept, shorter := inkSize(before), min(inkSize(before), inkSize(after))
	for _, s := range inBefore {
		kept -= inkSize(before[s.start:s.end])
	}
	if 3*kept < shorter {
		return nil, nil
	}
	isEmpty := func(s stretch) bool { return s.start == s.end }
	return slices.DeleteFunc(inBefore, isEmpty), slices.DeleteFunc(inAfter, isEmpty)
}

// commonEnds returns the sizes of the whole words with which two lines both begin, and both end.
func commonEnds(a, b string) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for splitsWord(a, head) || splitsWord(b, head) {
		head--
	}
	for tail < shorter-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for tail > 0 && (splitsWord(a, len(a)-tail) || splitsWord(b, len(b)-tail)) {
		tail--
	}
	return head, tail
}

// splitsWord reports whether an offset lies inside a word or a character.
func splitsWord(s string, at int) bool {
	if at == 0 || at == len(s) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(s[:at])
	after, _ := utf8.DecodeRuneInString(s[at:])
	return !utf8.RuneStart(s[at]) || joins(before, after)
}

// joins reports whether two neighbouring characters belong to one word.
func joins(before, after rune) bool {
	return isWordPart(before) && isWordPart(after) || unicode.IsMark(after)
}

// isWordPart leaves out the scripts that put no space between words, where each character stands alone.
func isWordPart(r rune) bool {
	if r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
		return false
	}
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// splitWords cuts a line into words, runs of spaces, and single other characters.
func splitWords(line string) (words []string) {
	start, before := 0, rune(0)
	for i, r := range line {
		if i > 0 && !joins(before, r) && (r != ' ' || before != ' ') {
			words, start = append(words, line[start:i]), i
		}
		before = r
	}
	if start < len(line) {
		words = append(words, line[start:])
	}
	return words
}

// splitMiddle takes the part in which two lines differ as one word if it is long, since the work grows with its square.
func splitMiddle(middle string) []string {
	if len(middle) <= maxWordsSize {
		if words := splitWords(middle); len(words) <= maxWords {
			return words
		}
	}
	return []string{middle}
}

// offsets returns where each word begins, and where the last one ends.
func offsets(words []string, start int) []int {
	at := append(make([]int, 0, len(words)+1), start)
	for _, word := range words {
		start += len(word)
		at = append(at, start)
	}
	return at
}

// isGlue reports whether what stands between two changes is too slight to be shown as kept.
func isGlue(between string) bool { return inkSize(between) <= 1 }

// inkSize counts the bytes that are not blank.
func inkSize(s string) int { return len(s) - strings.Count(s, " ") - strings.Count(s, "\t") }
