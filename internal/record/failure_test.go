package record

import "testing"

func TestAFailureIgnoresOnlyWhatVariesBetweenRuns(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"FAIL pkg 0.012s", "FAIL   pkg 1m3.5s", true},
		{"1 failed in 12 ms", "1 failed in 340 ms", true},
		{"2024/01/02 10:11:12 refused", "2024/03/04 09:00:01 refused", true},
		{"at /home/dev/app/a.js:3", "at /runner/work/app/a.js:3", true},
		{"goroutine at 0xc000123456", "goroutine at 0xc000654321", true},
		{"1 failed", "2 failed", false},
		{"want 42, got 43", "want 42, got 44", false},
		{"FAIL auth/login", "FAIL shop/login", false},
		{"3 steps failed", "4 steps failed", false},
	} {
		a, b := GateResult{Result: Fail, Tail: c.a}, GateResult{Result: Fail, Tail: c.b}
		if same := a.Failure() == b.Failure(); same != c.same {
			t.Errorf("%q and %q: same is %v", c.a, c.b, same)
		}
	}
	if (GateResult{Result: Fail}).Failure() == (GateResult{Result: NoVerdict}).Failure() {
		t.Error("a gate that gave no verdict is taken for one that failed")
	}
}
