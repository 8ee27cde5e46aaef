package shell

import (
	"os"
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
		"(false | cat || exit 0; exit 7)":            7,
		"false; true":                                1,
		"false && true; true":                        1,
		"for a in false true; do $a; done":           1,
		"false | true":                               1,
		"(exit 3)|(exit 4)|cat":                      4,
		"(exit 77) 2>&1 | cat >/dev/null # why":      77,
		"false | cat && true":                        1,
		"true && false | cat":                        1,
		"false | cat || exit 5":                      5,
		"{ echo ok; false; } | grep -v quiet":        1,
		"{ false; true; } | cat":                     1,
		"{ false | cat; } | cat":                     1,
		"false <<E |\ntext\nE\ncat":                  1,
		"false | cat <<E\ntext\nE":                   1,
		"f() { false | cat; }; f":                    1,
		"if false; then :; else false | cat; fi":     1,
		"case a in a) false | cat;; esac":            1,
		"! false | cat":                              1,
		"false | cat && exit 6":                      6,
		"true && exit 3":                             3,

		"true && true\n! false\nfalse || true":                 0,
		"true | cat | cat":                                     0,
		"yes | head -n 1":                                      0,
		"{ echo a; false; } | grep -q a":                       0,
		"{ false || true; } | cat":                             0,
		"false | cat || true":                                  0,
		"false | cat &\nwait":                                  0,
		"a=$(false | cat)":                                     0,
		"if false | cat; then :; else false; fi":               0,
		"for a in 1 0; do (exit $a) | cat || [ $a = 1 ]; done": 0,
		"true \\\n && true":                                    0,
		"false && true &\nwait":                                0,
		"false && exit 1":                                      0,
		"false && { echo no; exit 1; }":                        0,
		"a=$(false && echo x; echo y)":                         0,
		"cd / && a=1\n[ $PWD$a = /1 ]":                         0,
		"if false && true; then false; fi":                     0,
		"f() { false && true; }\nf || true":                    0,
		"true && cat <<E\n! a && b\nE":                         0,
		"echo 'a &&\n! b' | grep -qx '! b'":                    0,
		"set +e\n(exit 4) && true\n[ $? = 4 ] || exit 9":       0,
		"for a in 1 2; do\n[ $a = 2 ] && continue\ndone":       0,
	}
	for _, shell := range []string{"sh", "bash"} {
		if _, err := exec.LookPath(shell); err != nil {
			continue
		}
		for script, want := range scripts {
			ends := []string{"\necho done"}
			if !strings.ContainsAny(script, "\n#") {
				ends = append(ends, "; echo done")
			}
			for _, end := range ends {
				got, out := runStrictly(t, shell, script+end)
				if got != want || strings.HasSuffix(out, "done\n") != (want == 0) {
					t.Errorf("%s exits %d for %q, want %d: %s", shell, got, script+end, want, out)
				}
			}
		}
	}
}

func runStrictly(t *testing.T, shell, script string) (exitCode int, output string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "it's")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	strict, err := Strict(script, dir)
	if err != nil {
		t.Fatalf("%q: %v", script, err)
	}
	cmd := exec.Command(shell, "-c", strict)
	out, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(out)
}

func TestOneLineIsLeftAloneUnlessItCanLoseAFailure(t *testing.T) {
	for script, plain := range map[string]bool{
		"\nmake test\n": true, ". ./env && make || exit 77": true, "ls | grep -q a": true, "if true": true,
		"a; b": false, "a | b": false, "a && { b; c; }": false, "for a in 1 2; do b; done": false,
	} {
		if got, err := Strict(script, ""); (got == script) != plain || err != nil {
			t.Errorf("%q gives %q, %v", script, got, err)
		}
	}
}

func TestAScriptThatDoesNotParseNamesItsLine(t *testing.T) {
	if _, err := Strict("true\nif true; then\n", ""); err == nil || !strings.HasPrefix(err.Error(), "2:") {
		t.Errorf("got %v", err)
	}
}
