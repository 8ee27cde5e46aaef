package secret

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// FromEnv learns from NAME=value entries: the whole value if the name suggests
// a secret, and under any name the parts that are shaped like a credential.
func FromEnv(env []string) Set {
	var s Set
	for _, entry := range env {
		name, text, _ := strings.Cut(entry, "=")
		s.learn("$"+name, name, text)
	}
	return s
}

// learn takes in the secrets of one named value.
func (s *Set) learn(source, name, text string) {
	if isSecretName(name) {
		for line := range strings.Lines(text) {
			s.add(source, line, !isLocation(name, line))
		}
	}
	for _, credential := range credentialsIn(text) {
		s.add(source, credential, true)
		if _, password, isLogin := strings.Cut(credential, ":"); isLogin {
			s.add(source, password, true)
		}
	}
}

// credentialsIn returns the parts of a value that are shaped like a credential.
func credentialsIn(text string) []string {
	var found []string
	for _, at := range shapesIn(text) {
		found = append(found, strings.Trim(text[at.start:at.end], `"'{}`))
	}
	// In a value that is one URL, the password may even hold a space or a quote.
	_, rest, _ := strings.Cut(text, "://")
	login := rest[:max(0, strings.LastIndexByte(rest, '@'))]
	user, _, hasPassword := strings.Cut(login, ":")
	if hasPassword && !strings.Contains(user, "/") && !strings.Contains(login, "://") && isLogin(login) {
		found = append(found, login)
	}
	return found
}

// add takes in a value as it is written, and as a URL or JSON would have it.
func (s *Set) add(source, text string, isCredential bool) {
	text = strings.TrimSpace(text)
	if isSetting(text) {
		return
	}
	decoded, _ := url.PathUnescape(text) // Empty if text is not escaped properly.
	inJSON, _ := json.Marshal(text)      // A string always encodes.
	forms := []string{text, decoded, url.QueryEscape(text), string(inJSON[1 : len(inJSON)-1])}
	slices.Sort(forms)
	distinctive := isCredential && len(text) >= 8 && !isWords(text) && !strings.HasPrefix(text, "-----")
	for _, form := range slices.Compact(forms) {
		if !isSetting(form) {
			*s = append(*s, value{source: source, text: form, distinctive: distinctive})
		}
	}
}

// isSetting reports whether a value, as in MAX_TOKENS=4096, is too common to be
// a secret. Masking it would only garble the output.
func isSetting(text string) bool { return len(text) < 4 || isSmallNumber(text) || isKeyword(text) }

func isSmallNumber(text string) bool { return len(text) < 6 && strings.Trim(text, digits) == "" }

func isKeyword(text string) bool {
	return slices.Contains([]string{"true", "false", "none", "null", Hidden}, strings.ToLower(text))
}

// isWords reports whether text is a short word or two in lower case, such as localhost or postgres:postgres.
func isWords(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(":._-", r) })
	isOdd := func(word string) bool { return len(word) > 11 || strings.Trim(word, lower) != "" }
	return len(words) <= 2 && !slices.ContainsFunc(words, isOdd)
}

// isLocation reports whether a variable such as AUTH_URL or TOKEN_FILE only says where a secret is.
func isLocation(name, text string) bool {
	name = strings.ToUpper(name)
	if strings.Contains(name, "WEBHOOK") {
		return false
	}
	suffixes := []string{"_FILE", "_PATH", "_DIR", "_SOCK", "_URL", "_URI", "_HOST", "_DOMAIN"}
	return strings.Contains(text, "://") ||
		slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

func isSecretName(name string) bool {
	name = strings.ToUpper(name)
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "KEY", "KEYS", "PASS", "PAT", "AUTH", "AUTHORIZATION", "DSN", "JWT", "COOKIE", "WEBHOOK", "PW":
			return true
		case "PWD":
			// PWD alone is the working directory.
			return name != word
		}
	}
	// These are long enough to count anywhere in a name.
	parts := []string{
		"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL",
		"APIKEY", "PRIVATEKEY", "ACCESSKEY", "CONNECTION_STRING",
	}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}
