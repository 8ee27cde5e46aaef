package intake

import (
	"fmt"
	"strings"
	"testing"
)

var tickets = map[string]string{
	"#12":                                    "#12",
	"12 (the login bug)":                     "#12",
	"`acme/.github#12`.":                     "acme/.github#12",
	"<https://ghes.test/acme/app/issues/12>": "acme/app#12",
	"":                                       "#0",
	"PROJ-12":                                "#0",
	"#-1":                                    "#0",
	"app#12":                                 "#0",
	"a/b/c#12":                               "#0",
	"see #12":                                "#0",
}

func TestTicket(t *testing.T) {
	for value, want := range tickets {
		if repo, number := Ticket(value); fmt.Sprint(repo, "#", number) != want {
			t.Errorf("%q is read as %s#%d, want %s", value, repo, number, want)
		}
	}
}

func TestClosedTicket(t *testing.T) {
	if repo, number := ClosedTicket(
		"This fixes 3 bugs, see #4.\r\n\r\nCloses: acme/home#5.",
	); repo != "acme/home" ||
		number != 5 {
		t.Errorf("it is read as %s#%d", repo, number)
	}
}

func FuzzTicket(f *testing.F) {
	for value := range tickets {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		ClosedTicket(value)
		if repo, number := Ticket(
			value,
		); number < 0 ||
			repo != "" && (strings.Count(repo, "/") != 1 || strings.ContainsAny(repo, " @<`")) {
			t.Errorf("%q is read as %q, %d", value, repo, number)
		}
	})
}
