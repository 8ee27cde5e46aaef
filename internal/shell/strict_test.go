package shell

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryLineMustPass(t *testing.T) {
	// Each is followed by a line that passes, and has the exit code that the whole must give.
	scripts := map[string]int{
		"false":                                      1,
		"(exit 77) && true":                          77,
		"false && true # why":                        1,
		"false &&\n  true;":                          1,
		"true && false && true":                      1,
		"false || ! true":                            1,
		"! true":                                     1,
		"! echo é | grep é":                          1,
		"true | false":                               1,
		"false\r\ntrue\r":                            1,
		"false && cat <<E\ntext\nE":                  1,
		"! cat <<E >/dev/null\ntext\nE":              1,
		"if true; then\n! true\ntrue\nfi":            1,
		"if false; then :; else ! :; :; fi":          1,
		"for a in 1 2; do\n[ $a = 2 ] && echo\ndone": 1,
		"case a in\na) false && true;;\nesac":        1,
		"f() {\n! true\ntrue\n}\nf":                  1,
		"(false && true\ntrue)":                      1,
		"true && { false; true; }":                   1,
		"true && exit 3":                             3,

		"true && true\n! false\nfalse || true":           0,
		"false | true":                                   0,
		"true \\\n && true":                              0,
		"false && true &\nwait":                          0,
		"false && exit 1":                                0,
		"false && { echo no; exit 1; }":                  0,
		"a=$(false && echo x; echo y)":                   0,
		"cd / && a=1\n[ $PWD$a = /1 ]":                   0,
		"if false && true; then false; fi":               0,
		"f() { false && true; }\nf || true":              0,
		"true && cat <<E\n! a && b\nE":                   0,
		"echo 'a &&\n! b' | grep -qx '! b'":              0,
		"set +e\n(exit 4) && true\n[ $? = 4 ] || exit 9": 0,
		"for a in 1 2; do\n[ $a = 2 ] && continue\ndone": 0,
	}
	for _, shell := range []string{"sh", "bash"} {
		if _, err := exec.LookPath(shell); err != nil {
			continue
		}
		for script, want := range scripts {
			strict, err := Strict(script+"\necho done", filepath.Join(t.TempDir(), "it's"))
			if err != nil {
				t.Fatalf("%q: %v", script, err)
			}
			cmd := exec.Command(shell, "-c", strict)
			out, _ := cmd.CombinedOutput()
			got, finished := cmd.ProcessState.ExitCode(), strings.HasSuffix(string(out), "done\n")
			if got != want || finished != (want == 0) {
				t.Errorf("%s exits %d for %q, want %d: %s", shell, got, script, want, out)
			}
		}
	}
}

func TestOneLineIsLeftAlone(t *testing.T) {
	const script = "\nfalse; echo $?\n"
	if got, err := Strict(script, ""); got != script || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAScriptThatDoesNotParseNamesItsLine(t *testing.T) {
	if _, err := Strict("true\nif true; then\n", ""); err == nil || !strings.HasPrefix(err.Error(), "2:") {
		t.Errorf("got %v", err)
	}
}
