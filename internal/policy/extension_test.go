package policy_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func extension(source string) func(*policy.Loop) {
	return func(l *policy.Loop) {
		l.Extensions = append(l.Extensions, policy.Compile("pdca_ext/x.star", []byte(source)))
	}
}

// body is an extension whose check has these lines, from line 2.
func body(lines ...string) func(*policy.Loop) {
	return extension("def check(loop):\n  " + strings.Join(lines, "\n  ") + "\n")
}

func TestExtensions(t *testing.T) {
	judge(t, policy.Extensions{}, []example{
		{name: "proceeds", edit: body("pass")},
		{
			name: "holds",
			edit: body("hold('not on ' + loop.target, advice = 'Wait.')"),
			hold: "pdca_ext/x.star: not on main Assignment:Wait.",
		},
		{
			name:    "the first hold stands",
			edit:    both(body("hold('one')"), body("hold('two')", "finding('kept')")),
			hold:    "one",
			finding: "human: kept",
		},
		{
			name:    "a finding for the builder",
			edit:    body("finding('Add a test', kind = 'impl')"),
			finding: "impl: Add a test",
		},
		{
			name:    "findings are bounded",
			edit:    body("for i in range(500): finding(str(i))"),
			finding: "human: 99\nhuman: pdca_ext/x.star raised more",
		},
		{
			name:  "what it sees",
			brief: "- Risk: low\n",
			note:  `["fix/change", 1, "manual", ["src/a.go"], [], "low", "", {"test": "pass"}, ["security"]]`,
			edit: both(
				body(
					"print([loop.id, loop.attempt, loop.builder, loop.added, loop.deleted, loop.field('risk'), loop.field('x'), loop.gates, loop.reviews])",
				),
				func(l *policy.Loop) {
					l.Gates.Rows, l.Reviews = []record.GateResult{
						{ID: "test", Result: record.Pass},
					}, []*record.Review{
						{Role: record.Security},
					}
				},
			),
		},
		{
			name: "as Windows saves it",
			edit: extension("\uFEFFdef check(loop):\r\n\thold('yes')\r\n"),
			hold: "x.star: yes",
		},
		{name: "a syntax error", edit: body("pass", "if x"), hold: "broken: pdca_ext/x.star:4:"},
		{name: "an unknown name", edit: body("accept()"), hold: "x.star:2:3: undefined: accept"},
		{name: "an error at run time", edit: body("finding('lost')", "loop.pahts"), hold: "x.star:3:7:"},
		{name: "an error in a built-in", edit: body("match('a', '/src')"), hold: "x.star:2:8: match:"},
		{
			name: "a finding that would not block",
			edit: body("finding('x', kind = 'standing')"),
			hold: `x.star:2:10: finding: kind is "standing"`,
		},
		{name: "a hold with no reason", edit: body("hold(' ')"), hold: "x.star:2:7: hold: it has no reason"},
		{name: "a verdict that is returned", edit: body("return False"), hold: "x.star:1:1: check returned a bool"},
		{
			name:   "no end",
			config: "[policy.extensions]\nmax_steps = 500\n",
			edit:   body("while True: pass"),
			hold:   "it takes more than 500 steps",
		},
		{
			name: "no I/O",
			edit: extension("load('os', 'read')\ndef check(loop): pass"),
			hold: "x.star:1:6: a policy cannot load",
		},
		{name: "no check", edit: extension("def Check(loop): pass"), hold: "must define check(loop)"},
		{name: "check is bound twice", edit: extension("def check(loop): pass\ncheck = 1"), hold: "x.star:2:1"},
		{name: "UTF-16", edit: extension("d\x00e\x00f\x00"), hold: "not UTF-8"},
		{name: "too large", edit: extension(strings.Repeat("#", policy.MaxExtensionSize+1)), hold: "larger than"},
		{name: "a proposed one is not run", edit: both(body("hold('x')"), propose)},
		{
			name: "a proposed one is broken",
			edit: both(body("if"), propose),
			hold: "the change brings a policy that is broken",
		},
	})
}

func TestExtensionMemoryIsBounded(t *testing.T) {
	const one, all = "it builds a value of more than 4 MiB", "it builds more than 256 MiB"
	var examples []example
	for line, hold := range map[string]string{
		"s * 100": one, "100 * s": one, "[0] * 1000000": one, "s *= 100": one, "list(range(1000000))": one, "print(*range(1000000))": one,
		"for i in range(9): s += s": one, "for i in range(9): s = s + s": one, "for i in range(9): s = '%s%s' % (s, s)": one,
		"for i in range(20): l += l": one, "for i in range(20): l.extend(l)": one, "for i in range(23): n *= n": one,
		"s.join(['a'] * 100)": one, "''.join([s] * 100)": one, "s.replace('x', 'y' * 100)": one, "('{0}' * 100).format(s)": one,
		"('%(k)s' * 100) % {'k': s}": one, "str([[s] * 10] * 10)": one,
		"[s + 'y' for i in range(3000)]": all, "[s.upper() for i in range(3000)]": all, "[s[1:] for i in range(3000)]": all,
	} {
		examples = append(examples, example{name: line, edit: body("s, l, n = 'x' * 100000, [1], 3", line), hold: hold},
			example{name: "the line of " + line, edit: body("s, l, n = 'x' * 100000, [1], 3", line), hold: "x.star:3:"})
	}
	judge(t, policy.Extensions{}, examples)
}

func TestCountingMemoryChangesNoAnswer(t *testing.T) {
	judge(t, policy.Extensions{}, []example{
		{
			name: "operators",
			note: `[7, "a1", [2], 1, 8, "ba"]`,
			edit: body("print([1 + 2 * 3, 'a%d' % 1, [1, 2][1:], 7 // 4 % 2, 1 << 3, 'ab'[::-1]])"),
		},
		{name: "a list grows in place", note: "[1, 2]", edit: body("a = [1]", "b = a", "b += (2,)", "print(a)")},
		{
			name: "a target is found once",
			note: "[0] [1, 6]",
			edit: body("a, b = [0, 1], [1, 1]", "b[a.pop()] += 5", "print(a, b)"),
		},
		{
			name: "arguments",
			note: `(1, (2,), {"k": 3})`,
			edit: body("def f(a = 1 + 1, *b, **c): return a, b, c", "print(f(k = 3, *[1, 2]))"),
		},
		{name: "a large change", note: "20000", edit: body("by, all = {}, []", "for i in range(20000):",
			"  by.setdefault(i % 2, []).append('src/%d.go' % i)", "  all += by.get(i % 2)[-1:]", "print(len(all))")},
	})
}

func propose(l *policy.Loop) { l.Proposed, l.Extensions = l.Extensions, nil }

func TestOnlyAFileThatAsksReadsTheLedger(t *testing.T) {
	for source, want := range map[string]bool{"def check(l): open_loops()": true, "def check(l): pass # open_loops()": false} {
		if got := policy.Compile("x.star", []byte(source)).ReadsLedger; got != want {
			t.Errorf("%s: got %t", source, got)
		}
	}
}

func shipped(t *testing.T, name string) func(*policy.Loop) {
	t.Helper()
	source, err := os.ReadFile("../../examples/pdca_ext/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return extension(string(source))
}

func TestExampleCap(t *testing.T) {
	open := func(ids ...record.LoopID) func(*policy.Loop) {
		return both(shipped(t, "open_loops.star"), func(l *policy.Loop) { l.OpenLoops = ids })
	}
	judge(t, policy.Extensions{}, []example{
		{name: "room", edit: open("a", "b", "c", "d")},
		{name: "full", edit: open("a", "b", "c", "d", "e"), hold: "this one is number 6"},
		{
			name: "full, once it is reported",
			edit: open("a", "b", "c", "d", "e", "fix/change"),
			hold: "this one is number 6",
		},
		{name: "the oldest go on", edit: open("a", "fix/change", "c", "d", "e", "f", "g")},
	})
}

func TestExampleMigrations(t *testing.T) {
	touch := func(old record.ObjectID) func(*policy.Loop) {
		return both(
			shipped(t, "migrations.star"),
			func(l *policy.Loop) { l.Change = record.Change{{Path: "db/migrations/1.sql", Old: old, New: "n"}} },
		)
	}
	judge(t, policy.Extensions{}, []example{
		{name: "elsewhere", edit: shipped(t, "migrations.star")},
		{name: "no way back", edit: touch(""), hold: "needs a way back"},
		{
			name:    "a way back",
			brief:   "- Rollback: drop the table\n",
			edit:    touch(""),
			finding: "human: Has db/migrations/1.sql been tried",
		},
		{name: "edited", edit: touch("o"), finding: "impl: Migration db/migrations/1.sql has landed"},
	})
}

// FuzzExtension holds any file to giving the same answer twice.
func FuzzExtension(f *testing.F) {
	f.Add("def check(loop):\n  for p in set(loop.paths): finding(p)\n  hold(str(open_loops()))")
	f.Add("seen = []\ndef check(loop):\n  seen.append(1)\n  print(seen)")
	f.Fuzz(func(t *testing.T, source string) {
		l := example{config: "[policy.extensions]\nmax_steps = 100\n", edit: extension(source)}.loop(t)
		if first, second := (policy.Extensions{}).Judge(
			l,
		), (policy.Extensions{}).Judge(
			l,
		); !reflect.DeepEqual(
			first,
			second,
		) {
			t.Errorf("%+v, then %+v", first, second)
		}
	})
}
