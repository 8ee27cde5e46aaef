package objects

import (
	"slices"
	"strings"
)

// Subject is the first line of the commit's message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// HasTrailer reports whether a line, such as "Key: value", is among the commit's trailers.
func (c Commit) HasTrailer(line string) bool { return slices.Contains(trailers(c.Message), line) }

// WithTrailer returns a message that has a line among its trailers.
func WithTrailer(message, line string) string {
	block := trailers(message)
	if slices.Contains(block, line) {
		return message
	}
	gap := "\n\n"
	if len(block) > 0 && !slices.ContainsFunc(block, isProse) {
		gap = "\n"
	}
	return strings.TrimRight(message, "\n") + gap + line + "\n"
}

// trailers returns the lines of a message's last paragraph, unless that is its subject.
func trailers(message string) []string {
	message = strings.TrimRight(message, "\n")
	at := strings.LastIndex(message, "\n\n")
	if at < 0 {
		return nil
	}
	return strings.Split(message[at+2:], "\n")
}

// isProse reports whether a line is neither "Key: value" nor the one that cherry-pick -x adds.
func isProse(line string) bool {
	key, _, found := strings.Cut(line, ": ")
	return (!found || strings.Contains(key, " ")) && !strings.HasPrefix(line, "(cherry picked from commit ")
}
