package record

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
)

// maxMadeName bounds a name that is made from other text, before its tag.
const maxMadeName = 60

// NameFor returns the name of the loop that a branch begins: the branch's own, if that can be one.
// A name that has lost letters ends in a tag, which keeps it apart from others that lost theirs.
func NameFor(branch string) LoopID {
	if IsName(branch) {
		return LoopID(branch)
	}
	name := slug(branch)
	lostLetters := strings.ContainsFunc(branch, func(c rune) bool { return c > unicode.MaxASCII })
	if lostLetters || len(name) > maxMadeName || !IsName(name) {
		return TaggedNameFor(branch)
	}
	return LoopID(name)
}

// TaggedNameFor is NameFor with the tag in any case, for when the plain name is another's.
func TaggedNameFor(branch string) LoopID {
	const tagLength = 6
	name := slug(branch)
	name = strings.TrimRight(name[:min(len(name), maxMadeName)], "._-")
	tag := NewFields("branch").Add(branch).Digest()[:tagLength]
	return LoopID(cmp.Or(name, "branch") + "-" + string(tag))
}

// NameForSubject returns a name made of the first words of a commit's subject.
func NameForSubject(subject string) LoopID {
	const mostWords, longest = 5, 40
	words := strings.FieldsFunc(strings.ToLower(subject), func(c rune) bool { return !isASCIIAlnum(c) })
	name := strings.Join(words[:min(len(words), mostWords)], "-")
	return LoopID(cmp.Or(strings.TrimRight(name[:min(len(name), longest)], "-"), DefaultLoop))
}

// slug puts one dash for each run of characters that no name may have.
func slug(text string) string {
	parts := strings.FieldsFunc(text, func(c rune) bool { return !isASCIIAlnum(c) && !strings.ContainsRune("._-", c) })
	return strings.Trim(strings.Join(parts, "-"), "._-")
}

func isASCIIAlnum(c rune) bool {
	return c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c))
}

// Use returns the id of the nth PR loop to have this one's name, counted from 1: fix/change, fix/change-2 and so on.
// An id is never given twice, so the records of each stay as they are.
func (id LoopID) Use(n int) LoopID {
	if n <= 1 {
		return id
	}
	return id + "-" + LoopID(strconv.Itoa(n))
}

// UseOf reverses Use. It returns 0 if id is no use of first's name.
func (id LoopID) UseOf(first LoopID) int {
	if id == first {
		return 1
	}
	n, _ := strconv.Atoi(strings.TrimPrefix(string(id), string(first)+"-")) // What is no number gives 0.
	if n < 2 || first.Use(n) != id {
		return 0
	}
	return n
}
