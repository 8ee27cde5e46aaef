package secret

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

// madeUp returns n characters that look random. No test holds a whole token, which scanners would flag.
func madeUp(n int) string { return strings.Repeat("Zq7", n)[:n] }

func TestShapes(t *testing.T) {
	for _, form := range []string{
		"postgres://app:%@db/x", "redis://:%@db", "jdbc:mysql://app:a/b#c^%@db/x", "amqp://me@corp.example:p@%@h1,h2",
		"https://%@git.example/r.git", "app:%@tcp(db:3306)/x", "jdbc:oracle:thin:app/%@db",
		"jdbc:postgresql://db/x?user=app&password=%&ssl=1", "https://blob.example/c?sv=1&sig=%",
		"Server=db;Uid=app;Pwd=%;", "Server=db;Password={a;%}", "host=db password='a %'", "Name=a;AccountKey=%==",
		"Authorization: Basic %", "curl -s -u app:% https://h", "deploy --api-key %", `{"client_secret": "%"}`,
		"API_TOKEN=%", "<password>%</password>", "https://hooks.slack.com/services/T0/B0/%",
		"ghp" + "_%", "github_pat" + "_%", "glpat" + "-%", "xoxb" + "-%", "sk_live" + "_%", "sk-ant" + "-%",
		"AIza" + "%", "npm" + "_%", "eyJ%.eyJ%.%",
		"-----BEGIN PRIVATE" + " KEY-----\n%\n%\nZq7=\n-----END PRIVATE KEY-----",
		`"-----BEGIN RSA PRIVATE` + ` KEY-----\n%\n%\n"`,
	} {
		text := "saw " + strings.ReplaceAll(form, "%", madeUp(36)) + " (twice)"
		got := Set{}.Mask(text)
		if strings.Contains(got, "Zq7") || !strings.HasPrefix(got, "saw ") || !strings.HasSuffix(got, " (twice)") {
			t.Errorf("%s became %q", form, got)
		}
	}
}

func TestOrdinaryTextIsLeft(t *testing.T) {
	for _, text := range []string{
		"--- PASS: TestToken2FA (0.01s)", "token.go:12:3: unexpected token: identifier", "the password: must be hashed",
		"http://localhost:4873/@scope/pkg", "ssh://git@example.com/a/b.git", "example.com/mod@v1.2.3/a.go:7",
		"postgres://app:${DB_PASSWORD}@db", "if password==other {", "token = readToken(r)", "PWD=/home/me",
		strings.Repeat("0a", 32), "task-runner-for-the-integration-tests-2", "uses Bearer authentication",
		// These paths are as long as a line of a private key.
		"/home/me/" + strings.Repeat("App2/", 11), "/Users/me/" + strings.Repeat("App2/", 12),
	} {
		if got := (Set{}).Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestValuesFromTheEnvironment(t *testing.T) {
	s := FromEnv([]string{
		"A_URL=postgres://app:p%40ss-W0rd@db/x", "B_URL=postgres://app:two W0rds@db", "DEPLOY_TOKEN=a&b\"c-1234",
		"PGPASSWORD=postgres", "AUTH_URL=https://login.example", "MAX_TOKENS=4096", "KEYBOARD=dvorak",
	})
	text := `p@ss-W0rd, two W0rds, a%26b%22c-1234, postgres, https://login.example, 4096, dvorak`
	if got, want := s.Mask(text), "***, ***, ***, ***, ***, 4096, dvorak"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := s.Find(text), []string{"$A_URL", "$B_URL", "$DEPLOY_TOKEN"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestValuesFromFiles(t *testing.T) {
	value := madeUp(20)
	for _, form := range []string{
		"A=%", "\uFEFFexport A = \"%\" # why\r\n", "A='%'", "A=% # why", "A=\"first line\\n%\"", "A=\"one\n%\"", "%\n",
		"db:\n  a: %", `{"a":{"b":"x","c":"%"}}`, "[x]\na = '%'", "<s><a>%</a></s>", "//r.example/:_auth=%",
		"machine h login me password %", "# OLD=redis://:%@db",
	} {
		files := fstest.MapFS{"conf/deep/file": {Data: []byte(strings.ReplaceAll(form, "%", value))}}
		s, err := FromFiles(files, []string{"absent", "co*"})
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Mask("(" + value + ")"); got != "(***)" || len(s.Find(value)) == 0 {
			t.Errorf("with %q, got %q and found %q", form, got, s.Find(value))
		}
	}
}

func TestSettingsInAFileHoldNoChange(t *testing.T) {
	const dotenv = "MODE=development\nPORT=3000\nSITE=http://localhost:3000\nDB_PASSWORD=postgres\nUNSET_NAME=\n"
	s, err := FromFiles(fstest.MapFS{".env": {Data: []byte(dotenv)}}, []string{".env"})
	if err != nil {
		t.Fatal(err)
	}
	if found := s.Find(dotenv); len(found) > 0 {
		t.Errorf("found %q", found)
	}
	if text := "development on 3000, UNSET_NAME="; s.Mask(text) != text {
		t.Errorf("got %q", s.Mask(text))
	}
}

func TestOverlappingValuesLeaveNoPart(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		whole := rapid.StringMatching(`[A-Z]{12}`).Draw(t, "whole")
		cut := rapid.IntRange(5, 7).Draw(t, "cut")
		s := FromEnv([]string{"A_KEY=" + whole[:cut+1], "B_KEY=" + whole[cut-1:]})
		if got := s.Mask("<" + whole + ">"); strings.ContainsAny(got, whole) {
			t.Errorf("got %q", got)
		}
	})
}
