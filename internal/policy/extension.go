package policy

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// MaxExtensionSize bounds a file in pdca_ext/.
	MaxExtensionSize = 256 << 10

	entryPoint = "check"
)

// IsExtension reports whether a path from the repository's root is that of an Extension.
func IsExtension(file string) bool {
	return strings.HasPrefix(file, record.DirExtensions+"/") && strings.EqualFold(path.Ext(file), ".star")
}

// Extension is a repository's own policy: a Starlark file that defines check(loop).
type Extension struct {
	File string
	// Err says why the file cannot run. It names the line.
	Err error
	// ReadsLedger says that the file needs Inputs.OpenLoops.
	ReadsLedger bool

	program *starlark.Program
}

// Compile reads an extension, and runs none of it.
func Compile(file string, source []byte) *Extension {
	e := &Extension{File: file}
	e.program, e.Err = e.compile(source)
	return e
}

// compile also sets ReadsLedger.
func (e *Extension) compile(source []byte) (*starlark.Program, error) {
	if len(source) > MaxExtensionSize {
		return nil, fmt.Errorf("%s: it is larger than %d KiB", e.File, MaxExtensionSize>>10)
	}
	if bytes.IndexByte(source, 0) >= 0 {
		return nil, fmt.Errorf("%s: it is not UTF-8 text; save it as UTF-8", e.File)
	}
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true}
	parsed, err := options.Parse(e.File, bytes.TrimPrefix(source, []byte("\uFEFF")), 0)
	if err != nil {
		return nil, err
	}
	addMeters(reflect.ValueOf(parsed.Stmts))

	// Starlark asks about each name that the file uses and does not define.
	predeclared := (&run{}).builtins()
	program, err := starlark.FileProgram(parsed, func(name string) bool {
		if name == builtinOpenLoops {
			e.ReadsLedger = true
		}
		return predeclared.Has(name)
	})
	if err != nil {
		return nil, err
	}
	if program.NumLoads() > 0 {
		_, at := program.Load(0)
		return nil, fmt.Errorf("%s: a policy cannot load another file", at)
	}
	if !slices.ContainsFunc(parsed.Stmts, isEntryPoint) {
		return nil, fmt.Errorf("%s:1:1: it must define %s(loop)", e.File, entryPoint)
	}
	return program, nil
}

func isEntryPoint(stmt syntax.Stmt) bool {
	def, ok := stmt.(*syntax.DefStmt)
	return ok && def.Name.Name == entryPoint && len(def.Params) == 1
}

// Judge implements Policy. Each call starts the file afresh, so no call can pass anything to the next.
func (e *Extension) Judge(l *Loop) Verdict {
	if e.Err != nil {
		return holdForBroken(e.Err)
	}
	r := &run{file: e.File, loop: l}
	if err := r.execute(e.program); err != nil {
		return holdForBroken(err)
	}
	return r.verdict
}

func holdForBroken(err error) Verdict {
	return Verdict{Hold: &Hold{
		Reason:     "a policy is broken: " + err.Error(),
		Assignment: "Mend it on the default branch. That change is held too, so it takes an admin's merge.",
	}}
}

// run is one judgment by one extension.
type run struct {
	file    string
	loop    *Loop
	verdict Verdict
	meter   meter
}

func (r *run) execute(program *starlark.Program) error {
	limit := r.loop.Config.Policy.Extensions.MaxSteps
	thread := &starlark.Thread{
		Print:      func(_ *starlark.Thread, text string) { r.note(text) },
		OnMaxSteps: func(t *starlark.Thread) { t.Cancel(fmt.Sprintf("it takes more than %d steps", limit)) },
	}
	thread.SetMaxExecutionSteps(uint64(limit))
	globals, err := program.Init(thread, r.builtins())
	if err != nil {
		return located(err)
	}
	check := globals[entryPoint].(*starlark.Function) // Compile saw its def, and a global is bound once.
	result, err := starlark.Call(thread, check, starlark.Tuple{loopValue(r.loop)}, nil)
	if err != nil {
		return located(err)
	}
	if result != starlark.None {
		return fmt.Errorf("%s: %s returned a %s, which decides nothing; call hold or finding", check.Position(),
			entryPoint, result.Type())
	}
	return nil
}

// located puts the innermost line of the file before an error.
func located(err error) error {
	if eval, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range slices.Backward(eval.CallStack) {
			if frame.Pos.Line > 0 {
				return fmt.Errorf("%s: %s", frame.Pos,
					clip(strings.TrimPrefix(eval.Msg, "Starlark computation cancelled: ")))
			}
		}
	}
	return err
}

// Extensions is the policy of all the files in pdca_ext/.
type Extensions struct{}

// Judge implements Policy.
func (Extensions) Judge(l *Loop) Verdict {
	var v Verdict
	for _, e := range l.Extensions {
		v.add(e.Judge(l))
	}
	// Once merged, such a file would hold every loop, its own repair included.
	for _, e := range l.Proposed {
		if e.Err != nil {
			v.add(
				Verdict{
					Hold: &Hold{
						Reason:     "the change brings a policy that is broken: " + e.Err.Error(),
						Assignment: "Mend it, and commit.",
					},
				},
			)
		}
	}
	return v
}
