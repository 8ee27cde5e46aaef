package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shape is one way in which credentials are written.
type shape struct {
	// pattern's first group is the credential.
	pattern *regexp.Regexp
	// accepts tells a credential from ordinary text that fits the pattern too.
	accepts func(string) bool
}

const (
	// credentialName is how the name of a credential ends.
	credentialName = `(?:password|passwd|passphrase|secret|token|credentials?|` +
		`(?:api|access|account|secret|private|signing|encryption|license|master)[_-]?key)`
	// quoted is a value in quotes or, as ODBC has it, in braces.
	quoted = `"[^"\n]+"|'[^'\n]+'|\{[^}\n]+\}`
)

// tokens are the formats that services give to their credentials.
var tokens = []string{
	`gh[pousr]_\w{30,}`, `github_pat_\w{30,}`, // GitHub
	`gl(?:pat|ptt|rt|dt|cbt|oas)-[\w.-]{20,}`,                  // GitLab
	`(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b`,                    // AWS
	`AIza[\w-]{30,}`, `ya29\.[\w.-]{20,}`, `GOCSPX-[\w-]{20,}`, // Google
	`xox[a-z]-[\w-]{10,}`, `xapp-\d-[\w-]{10,}`, // Slack
	`[sr]k_(?:live|test)_\w{10,}`, `whsec_[\w+/=]{20,}`, // Stripe
	`sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}`, `sk-[A-Za-z0-9]{32,}`, // Anthropic, OpenAI and their like
	`hf_[A-Za-z0-9]{30,}`, `(?:gsk_|xai-)[A-Za-z0-9]{40,}`, // Hugging Face, Groq and xAI
	`npm_[A-Za-z0-9]{30,}`, `pypi-[\w-]{40,}`, `rubygems_[a-f0-9]{40,}`, `dckr_pat_[\w-]{20,}`, // Registries
	`SG\.[\w-]{16,}\.[\w-]{16,}`, `SK[a-f0-9]{32}\b`, // SendGrid and Twilio
	`do[por]_v1_[a-f0-9]{40,}`, `shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}`, // DigitalOcean and Shopify
	`hv[sbr]\.[\w-]{24,}`, `AGE-SECRET-KEY-1[A-Z0-9]{50,}`, // Vault and age
	`dapi[a-f0-9]{32}`, `lin_api_\w{30,}`, `sntry[su]_[\w+/=]{40,}`, // Databricks, Linear and Sentry
	`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`, // A JSON Web Token
}

// shapes are compiled on first use, so a command that masks nothing pays nothing.
var shapes = sync.OnceValue(func() []shape {
	of := func(pattern string, accepts func(string) bool) shape {
		return shape{regexp.MustCompile(pattern), accepts}
	}
	return []shape{
		of(`(?:\b|_)(`+strings.Join(tokens, "|")+`)`, isLiteral),
		// People leave any character unescaped in a URL's password, so it runs to the last @.
		of(`://([^\s/:"]*:[^\s"]+)@`, isLogin),
		of(`://([\w.%~+=-]{16,})@`, looksRandom),
		of(`([\w.-]+:\S+)@(?:tcp|unix)\(`, isLiteral),
		of(`jdbc:oracle:\w+:(\w+/\S+)@`, isLiteral),
		of(`(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})`, isLiteral),
		// A query's parameter, then a connection string's.
		of(`(?i)[?&](?:[\w.-]*`+credentialName+`|[\w-]*signature|sig|key|pwd|pass|auth)=([^\s&"']+)`, isLiteral),
		of(`(?i)(?:password|passwd|;\s*pwd|;\s*\w*key)=(`+quoted+`|[^\s;&"'=][^\s;&"']*)`, isLiteral),
		// A header, a command's option, and a setting in any other syntax.
		of(`(?i)authorization["']?\s*[:=]\s*["']?(?:basic|bearer|token)\s+([\w.~+/=-]{8,})`, looksEncoded),
		of(`(?i)\bbearer\s+([\w.~+/=-]{16,})`, looksRandom),
		of(`\bcurl\b.*\s(?:-u|--user)[ =]["']?([^\s:"']+:[^\s"']+)`, isLiteral),
		of(`(?i)--[\w-]*`+credentialName+` +["']?([^\s"']{8,})`, looksRandom),
		of(`(?i)`+credentialName+`\\?["']?[ \t]*(?:=>|:=|[:=>])[ \t]*\\?["']?([^\s"'\\,;&<>()]{8,})`, looksRandom),
		// A private key, and a line of one that stands alone.
		of(`PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr])*((?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{16,})+`+
			`(?:(?:\s|\\[nr])+[A-Za-z0-9+/=]+(?:\s|\\[nr])*-----END)?)`, isLiteral),
		of(`(?m)^[ \t]*([A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70})\r?$`, isKeyLine),
	}
})

// shapesIn returns the places in text of what is shaped like a credential.
func shapesIn(text string) []span {
	var found []span
	for _, s := range shapes() {
		for _, match := range s.pattern.FindAllStringSubmatchIndex(text, -1) {
			start, end := match[2], match[3]
			if s.accepts(text[start:end]) {
				found = append(found, span{start, end})
			}
		}
	}
	return found
}

// isLiteral reports whether text is a value, and not a stand-in for one such as $PASSWORD or <password>.
func isLiteral(text string) bool {
	text = strings.Trim(text, `"'`)
	name := strings.Trim(text, "${}")
	isVariable := strings.HasPrefix(text, "${") || strings.HasPrefix(text, "$") && !hasEach(name, lower)
	isPlaceholder := strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">")
	return !isVariable && !isPlaceholder && !isKeyword(text)
}

// isLogin tells user:password from the host:port/path of a URL whose path has an @.
func isLogin(text string) bool {
	_, password, _ := strings.Cut(text, ":")
	port, _, hasPath := strings.Cut(password, "/")
	isAddress := strings.HasPrefix(text, "[") || hasPath && isSmallNumber(port)
	return !isAddress && isLiteral(password)
}

// isKeyLine tells a line of a key from an absolute path of the same length.
// About one line of a key in 30,000 begins as /home/ or /tmp/ does.
func isKeyLine(text string) bool {
	rest, isAbsolute := strings.CutPrefix(text, "/")
	top, _, _ := strings.Cut(rest, "/")
	isPath := isAbsolute && (len(top) >= 3 && strings.Trim(top, lower) == "" || top == "Users")
	return looksLikeBase64(text) && !isPath
}

const (
	digits = "0123456789"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// hasEach reports whether text has a character of each class.
func hasEach(text string, classes ...string) bool {
	return !slices.ContainsFunc(classes, func(class string) bool { return !strings.ContainsAny(text, class) })
}

func looksRandom(text string) bool     { return hasEach(text, digits, lower+upper) && isLiteral(text) }
func looksEncoded(text string) bool    { return hasEach(text, digits+upper) }
func looksLikeBase64(text string) bool { return hasEach(text, digits, lower, upper) }
