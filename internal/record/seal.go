package record

import "strings"

// Seal names, in a comment on GitHub, exactly what a decision is about.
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
