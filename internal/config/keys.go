package config

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// maxKeys counts each part of a dotted key. The decoder compares every key with all before it.
const maxKeys = 10_000

// checkKeys refuses too many keys, and the first whose full name check faults.
// The decoder's strict mode would read the whole file again for each unknown key.
// Bad syntax is left to the decoder.
func checkKeys(data []byte, check func(key []string) (problem string)) error {
	var (
		p     unstable.Parser
		count int
		visit func(n *unstable.Node, key []string) ([]string, error)
	)
	visit = func(n *unstable.Node, key []string) (_ []string, err error) {
		switch n.Kind {
		case unstable.Array, unstable.InlineTable:
			for items := n.Children(); err == nil && items.Next(); {
				_, err = visit(items.Node(), key)
			}
		case unstable.Table, unstable.ArrayTable, unstable.KeyValue:
			var last unstable.Range
			for parts := n.Key(); parts.Next(); count++ {
				key, last = append(key, string(parts.Node().Data)), parts.Node().Raw
			}
			problem := check(key)
			if count > maxKeys {
				problem = fmt.Sprintf("the file has more than %d keys", maxKeys)
			}
			if problem != "" {
				return nil, lineError(p.Shape(last).Start.Line, problem)
			}
			if n.Kind == unstable.KeyValue {
				_, err = visit(n.Value(), key)
			}
		default:
		}
		return key, err
	}
	var (
		table []string
		err   error
	)
	for p.Reset(data); err == nil && p.NextExpression(); {
		if expr := p.Expression(); expr.Kind == unstable.KeyValue {
			_, err = visit(expr, table)
		} else {
			table, err = visit(expr, nil)
		}
	}
	return err
}

// knownKey faults a key that its table in Config lacks.
func knownKey(key []string) string {
	if _, unknown, known := follow(key); known != nil {
		return fmt.Sprintf("unknown key %q%s", unknown, suggest.Hint(unknown, known))
	}
	return ""
}

// follow returns the type of a key in Config or, if there is none, its first
// unknown part and the keys that could stand there.
func follow(key []string) (_ reflect.Type, unknown string, known []string) {
	if len(key) == 0 {
		return nil, "", nil
	}
	t := reflect.TypeFor[Config]()
	for _, part := range key {
		for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() == reflect.Map {
			t = t.Elem()
			continue
		}
		if t.Kind() != reflect.Struct {
			return nil, part, nil
		}
		table := tableOf(t)
		i := slices.IndexFunc(table.keys, func(name string) bool { return strings.EqualFold(name, part) })
		if i < 0 {
			return nil, part, table.keys
		}
		t = table.types[i]
	}
	return t, key[len(key)-1], nil
}

// tableKeys lists the keys of a struct, and the type of each.
type tableKeys struct {
	keys  []string
	types []reflect.Type
}

// seenTables saves every hook from reflecting on a table once for each of its keys.
var seenTables sync.Map

func tableOf(t reflect.Type) (table tableKeys) {
	if seen, ok := seenTables.Load(t); ok {
		return seen.(tableKeys)
	}
	for _, f := range reflect.VisibleFields(t) {
		if name := f.Tag.Get("toml"); name != "" && name != "-" {
			table.keys, table.types = append(table.keys, name), append(table.types, f.Type)
		}
	}
	seenTables.Store(t, table)
	return table
}

// lineOf returns the line of key, or of the nearest table that should hold it.
// Elements of an array of tables are keyed by their index.
func lineOf(data []byte, key []string) int {
	var (
		p           unstable.Parser
		table       []string
		counts      = map[string]int{}
		line, depth = 1, 0
	)
	for p.Reset(data); p.NextExpression(); {
		expr := p.Expression()
		var at []string
		if expr.Kind == unstable.KeyValue {
			at = slices.Clone(table)
		}
		var first unstable.Range
		for parts := expr.Key(); parts.Next(); {
			first = parts.Node().Raw
			at = append(at, strings.ToLower(string(parts.Node().Data)))
			name := strings.Join(at, ".")
			if expr.Kind == unstable.ArrayTable && parts.IsLast() {
				counts[name]++
			}
			if n := counts[name]; n > 0 {
				at = append(at, strconv.Itoa(n-1))
			}
		}
		if expr.Kind != unstable.KeyValue {
			table = at
		}
		shared := 0
		for shared < min(len(at), len(key)) && strings.EqualFold(at[shared], key[shared]) {
			shared++
		}
		if shared > depth {
			line, depth = p.Shape(first).Start.Line, shared
		}
	}
	return line
}
