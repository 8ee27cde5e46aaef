package policy

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Starlark counts steps, and one step can build a value of any size. So each
// expression that builds one is compiled as a call to a meter, which counts
// bytes by a fixed rule: the answer is the same on every machine.
//
//	f(a)      becomes  $call(f, a)
//	a + b     becomes  $binary(+, a, b)
//	a += b    becomes  a += $assign(+, a, b)
//	a[i:j]    becomes  $value(a[i:j])
const (
	maxValue = 4 << 20
	maxBuilt = 256 << 20
	// itemSize is the count for an item of a list, and entrySize for one of a dict or set.
	itemSize  = 16
	entrySize = 128
	maxDepth  = 100

	// No file can spell these names.
	meterCall   = "$call"
	meterBinary = "$binary"
	meterAssign = "$assign"
	meterValue  = "$value"
)

// meter counts the bytes that one run has built. Nothing is ever given back.
type meter struct{ built int64 }

func (m *meter) charge(bytes int64) error {
	m.built += bytes
	switch {
	case bytes > maxValue:
		return fmt.Errorf("it builds a value of more than %d MiB", maxValue>>20)
	case m.built > maxBuilt:
		return fmt.Errorf("it builds more than %d MiB of values", maxBuilt>>20)
	}
	return nil
}

// value charges for a value that is already built, and returns it.
func (m *meter) value(a arguments) (starlark.Value, error) {
	return a.args[0], m.charge(size(a.args[0]))
}

// operation unpacks the arguments of $binary and $assign.
func (a arguments) operation() (op syntax.Token, x, y starlark.Value) {
	n, _ := a.args[0].(starlark.Int).Int64()
	return syntax.Token(n), a.args[1], a.args[2]
}

// binary charges for x op y before it is built.
func (m *meter) binary(a arguments) (starlark.Value, error) {
	op, x, y := a.operation()
	if err := m.charge(resultSize(op, x, y)); err != nil {
		return nil, err
	}
	return starlark.Binary(op, x, y)
}

// assign charges for x op= y, and returns y.
func (m *meter) assign(a arguments) (starlark.Value, error) {
	op, x, y := a.operation()
	if op == syntax.PLUS && x.Type() == "list" || op == syntax.PIPE && x.Type() == "dict" {
		return y, m.charge(size(y)) // It grows in place.
	}
	return y, m.charge(resultSize(op, x, y))
}

// call charges first for what a built-in can multiply, and then for its result.
func (m *meter) call(a arguments) (starlark.Value, error) {
	args := a.args[1:]
	b, ok := a.args[0].(*starlark.Builtin)
	if !ok {
		return starlark.Call(a.thread, a.args[0], args, a.kwargs)
	}
	if err := m.charge(callSize(b, args, a.kwargs)); err != nil {
		return nil, err
	}
	result, err := starlark.Call(a.thread, b, args, a.kwargs)
	if err != nil {
		return nil, err
	}
	switch b.Name() {
	case "get", "pop", "setdefault", "getattr", "min", "max", "range":
		return result, nil // These build nothing.
	}
	return result, m.charge(size(result))
}

// callSize estimates what a built-in will build, where that can be far more than its arguments.
func callSize(b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (bytes int64) {
	text, _ := b.Receiver().(starlark.String)
	switch name := b.Name(); {
	case name == "str" || name == "repr" || name == "print" || name == "fail" || name == "format":
		return int64(
			max(1, strings.Count(string(text), "{")),
		) * textSize(
			slices.Concat(args, slices.Concat(kwargs...)),
			maxDepth,
		)
	case name == "join" && len(args) > 0:
		return textSize(args[0], maxDepth) + size(text)*(size(args[0])/itemSize)
	case name == "replace" && len(args) > 1:
		old, _ := starlark.AsString(args[0])
		return int64(strings.Count(string(text), old)) * size(args[1])
	}
	for _, arg := range args {
		if b.Name() == "extend" || b.Name() == "update" || arg.Type() == "range" {
			bytes += size(arg)
		}
	}
	return bytes
}

// resultSize estimates the size of x op y.
func resultSize(op syntax.Token, x, y starlark.Value) int64 {
	if format, ok := x.(starlark.String); ok && op == syntax.PERCENT {
		return size(x) + int64(max(1, strings.Count(string(format), "%(")))*textSize(y, maxDepth)
	}
	// "3 * list" repeats as "list * 3" does.
	if x.Type() == "int" {
		x, y = y, x
	}
	if count, ok := y.(starlark.Int); ok && op == syntax.STAR && x.Type() != "int" {
		n, _ := count.Int64() // Starlark refuses a count that does not fit.
		return size(x) * min(max(n, 0), maxValue+1)
	}
	return size(x) + size(y)
}

// size leaves out the values that v holds. Past maxValue it may stop counting.
func size(v starlark.Value) int64 {
	n := int64(min(max(starlark.Len(v), 0), maxValue+1))
	switch v := v.(type) {
	case starlark.String, starlark.Bytes:
		return n
	case starlark.Int:
		if _, small := v.Int64(); !small {
			return int64(v.BigInt().BitLen()) // A byte for each bit, since long numbers are slow.
		}
	case *starlark.Dict, *starlark.Set:
		return n * entrySize
	}
	return n * itemSize
}

// textSize counts what v holds too, each time that it is held, as printing does.
func textSize(v starlark.Value, depth int) int64 {
	if depth == 0 {
		return maxValue + 1
	}
	bytes := size(v)
	if items, ok := v.(starlark.Iterable); ok {
		for item := range starlark.Elements(items) {
			if bytes > maxValue {
				break
			}
			if dict, ok := v.(*starlark.Dict); ok {
				value, _, _ := dict.Get(item) // It is a key.
				bytes += textSize(value, depth-1)
			}
			bytes += textSize(item, depth-1)
		}
	}
	return bytes
}
