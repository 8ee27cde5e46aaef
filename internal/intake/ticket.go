package intake

import (
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Ticket reads a reference to an issue on GitHub from the first word of a
// field: "12", "#12", "<owner>/<repo>#12" or the address. The number is
// 0 for anything else, and repo is empty for this repository.
func Ticket(value string) (repo string, number int) {
	words := strings.Fields(value)
	if len(words) == 0 {
		return "", 0
	}
	word := strings.Trim(words[0], "`<>()[],.;")
	// An address is https://<host>/<owner>/<repo>/issues/<number>.
	if parts := strings.Split(word, "/"); len(parts) == 7 && parts[5] == "issues" {
		word = parts[3] + "/" + parts[4] + "#" + parts[6]
	}
	repo, digits, qualified := strings.Cut(word, "#")
	if !qualified {
		repo, digits = "", word
	}
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return "", 0
	}
	if n == 0 || repo != "" && !record.IsRepo(repo) {
		return "", 0
	}
	return repo, int(n)
}

// ClosedTicket reads the first ticket that a description closes by one of GitHub's keywords.
func ClosedTicket(description string) (repo string, number int) {
	keywords := []string{"close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved"}
	words := strings.Fields(description)
	for i := 1; i < len(words) && number == 0; i++ {
		before := strings.ToLower(strings.TrimSuffix(words[i-1], ":"))
		if slices.Contains(keywords, before) && strings.ContainsAny(words[i], "#/") {
			repo, number = Ticket(words[i])
		}
	}
	return repo, number
}
