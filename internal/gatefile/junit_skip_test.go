package gatefile

import (
	"strings"
	"testing"
)

func TestASkipWithNoReasonHasNoMessage(t *testing.T) {
	for skip, want := range map[string]string{
		`<skipped type="skipped" message="true"/>`: "", `<skipped message="Skipped"/>`: "",
		`<skipped message="Skipped">no docker</skipped>`: "no docker", `<skipped message="no docker"/>`: "no docker",
	} {
		tests, err := ReadTests(strings.NewReader(`<testsuite><testcase name="a">` + skip + `</testcase></testsuite>`))
		if err != nil {
			t.Fatal(err)
		}
		if tests[0].Message != want {
			t.Errorf("%s: got %q, want %q", skip, tests[0].Message, want)
		}
	}
}
