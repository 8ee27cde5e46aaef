package agent

import (
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// AssistedBy begins the trailer that credits an agent, in the Linux kernel's form "Assisted-by: AGENT:MODEL".
const AssistedBy = "Assisted-by: "

const (
	// Unnamed stands for an agent that did not say which it is.
	Unnamed record.Assistant = "agent"
	// maxName bounds each half of an Assistant, in characters.
	maxName = 60
)

// Credit returns the name under which an agent is credited. The model may be empty.
func Credit(name, model string) record.Assistant {
	name, model = oneWord(strings.ReplaceAll(name, ":", " ")), oneWord(model)
	switch {
	case name == "":
		return Unnamed
	case model == "":
		return record.Assistant(name)
	}
	return record.Assistant(name + ":" + model)
}

// ParseCredit reads "AGENT:MODEL", or a name alone. The tools that may follow a model are left out.
func ParseCredit(text string) record.Assistant {
	text, _, _ = strings.Cut(text, "<")
	name, rest, _ := strings.Cut(text, ":")
	model, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	return Credit(name, model)
}

// oneWord joins a text's words with hyphens, and keeps only what is safe in a trailer.
func oneWord(text string) string {
	separates := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/:+", r)
	}
	word := []rune(strings.Join(strings.FieldsFunc(text, separates), "-"))
	return string(word[:min(len(word), maxName)])
}

// Credited lists the agents that a commit's message names. Any line counts, and not only
// the last paragraph's, since a squash leaves the trailers of its parts in the middle.
func Credited(message string) []record.Assistant {
	var found []record.Assistant
	for line := range strings.Lines(message) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch key = strings.ToLower(key); {
		case key == "assisted-by" && value != "":
			found = append(found, ParseCredit(value))
		case key == "co-authored-by":
			_, address, _ := strings.Cut(value, "<")
			address, _, _ = strings.Cut(address, ">")
			found = append(found, AtAddress(address))
		}
	}
	return record.Assistants(found)
}

// AtAddress returns the agent that commits under an e-mail address, or "".
// It goes by the address alone, because people are called Claude and Jules too.
func AtAddress(address string) record.Assistant {
	address = strings.ToLower(strings.TrimSpace(address))
	if account, ok := strings.CutSuffix(address, "@users.noreply.github.com"); ok {
		// GitHub may put the account's number and a plus before its login.
		address = "@" + account[strings.Index(account, "+")+1:]
	}
	switch address {
	case "noreply@anthropic.com", "@claude[bot]":
		return "claude"
	case "noreply@openai.com", "codex@openai.com", "@chatgpt-codex-connector[bot]":
		return "codex"
	case "@gemini-code-assist[bot]", "@gemini-cli":
		return "gemini"
	case "copilot@github.com", "@copilot", "@copilot-swe-agent[bot]":
		return "copilot"
	case "cursoragent@cursor.com":
		return "cursor"
	case "aider@aider.chat", "noreply@aider.chat":
		return "aider"
	case "@devin-ai-integration[bot]":
		return "devin"
	case "@google-labs-jules[bot]":
		return "jules"
	}
	return ""
}

// InSession returns the vendor whose agent runs this process from its shell, or "".
func InSession(getenv func(string) string) record.Assistant {
	i := slices.IndexFunc(vendors, func(v *Vendor) bool { return getenv(v.SessionVariable) != "" })
	if i < 0 {
		return ""
	}
	return record.Assistant(vendors[i].Name)
}

// OfCommit lists the agents behind a commit: those that its message credits, and its author if that is one.
func OfCommit(author, message string) []record.Assistant {
	return record.Assistants(Credited(message), []record.Assistant{AtAddress(author)})
}
