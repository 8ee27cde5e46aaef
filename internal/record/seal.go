package record

import "strings"

// Seal names, in a command or a comment on GitHub, exactly what a decision is about.
type Seal string

// sealLength is far above Digest.Short, because an author can prepare a good
// and a bad change together, and needs only any collision between the two.
const sealLength = 40

// SealOf returns the seal of a loop's content and its target.
func SealOf(id LoopID, target string, b Binding) Seal {
	return Seal(NewFields("seal").Add(string(id), target, string(b.Change), string(b.Brief)).Digest()[:sealLength])
}

// IsSeal reports whether s has the form of a Seal.
func IsSeal(s string) bool { return len(s) == sealLength && strings.Trim(s, "0123456789abcdef") == "" }

// ShortestSeal is the fewest digits of a seal that a person may type for it.
const ShortestSeal = 12

// IsSealPrefix reports whether s has the form of a Seal, or of enough of its first digits.
func IsSealPrefix(s string) bool {
	return len(s) >= ShortestSeal && len(s) <= sealLength && strings.Trim(s, "0123456789abcdef") == ""
}

// With returns the seal of some content together with the evidence on it.
func (s Seal) With(reviews []Digest, findings []FindingID, failures []Failure) Seal {
	f := AddList(AddList(NewFields("shown").Add(string(s)), reviews), findings)
	return Seal(addOptional(f, "failures", failures, Failure.fields).Digest()[:sealLength])
}
