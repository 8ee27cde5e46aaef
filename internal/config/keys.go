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

// checkKeys refuses a file with too many keys, and the first key in whose full
// name check finds a problem. Bad syntax is left to the decoder, whose own
// strict mode would read the whole file again for each unknown key.
func checkKeys(data []byte, check func(key []string) (problem string)) error {
	w := &keyWalker{check: check}
	w.parser.Reset(data)
	var table []string
	for w.parser.NextExpression() {
		var err error
		if expr := w.parser.Expression(); expr.Kind == unstable.KeyValue {
			err = w.visit(expr, table)
		} else {
			table, err = w.fullKey(expr, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keyWalker is the state of checkKeys.
type keyWalker struct {
	parser unstable.Parser
	check  func(key []string) (problem string)
	count  int
}

// visit checks each key in a node that stands below parent.
func (w *keyWalker) visit(n *unstable.Node, parent []string) error {
	switch n.Kind {
	case unstable.KeyValue:
		key, err := w.fullKey(n, parent)
		if err != nil {
			return err
		}
		return w.visit(n.Value(), key)
	case unstable.Array, unstable.InlineTable:
		for items := n.Children(); items.Next(); {
			if err := w.visit(items.Node(), parent); err != nil {
				return err
			}
		}
	}
	return nil
}

// fullKey checks and returns the full name of a table's header, or of a key below parent.
func (w *keyWalker) fullKey(n *unstable.Node, parent []string) ([]string, error) {
	key := parent
	var place unstable.Range
	for parts := n.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
		place = parts.Node().Raw
		w.count++
	}
	problem := w.check(key)
	if w.count > maxKeys {
		problem = fmt.Sprintf("the file has more than %d keys", maxKeys)
	}
	if problem != "" {
		return nil, lineError(w.parser.Shape(place).Start.Line, problem)
	}
	return key, nil
}

// unknownKeyProblem describes a key that its table in Config lacks, or returns "".
func unknownKeyProblem(key []string) string {
	_, unknown := typeOfKey(key)
	if unknown == nil {
		return ""
	}
	return fmt.Sprintf("unknown key %q%s", unknown.name, suggest.Hint(unknown.name, unknown.known))
}

// unknownKey is a name that a table lacks, with those that it has.
type unknownKey struct {
	name  string
	known []string
}

// typeOfKey returns the type of a key in Config, or else the first part of it
// that is unknown. It returns neither for a key below a value that is no table.
func typeOfKey(key []string) (reflect.Type, *unknownKey) {
	if len(key) == 0 {
		return nil, nil
	}
	t := reflect.TypeFor[Config]()
	for _, part := range key {
		for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		switch t.Kind() {
		case reflect.Map:
			t = t.Elem()
		case reflect.Struct:
			table := tableOf(t)
			i := slices.IndexFunc(table.keys, func(name string) bool { return strings.EqualFold(name, part) })
			if i < 0 {
				return nil, &unknownKey{name: part, known: table.keys}
			}
			t = table.types[i]
		default:
			return nil, nil
		}
	}
	return t, nil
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
		if name, _, _ := strings.Cut(f.Tag.Get("toml"), ","); name != "" && name != "-" {
			table.keys, table.types = append(table.keys, name), append(table.types, f.Type)
		}
	}
	seenTables.Store(t, table)
	return table
}

// lineOf returns the line of key, or of the nearest table that should hold it.
// Elements of an array of tables are keyed by their index, as in gates.checks.0.cmd.
func lineOf(data []byte, key []string) int {
	var (
		p     unstable.Parser
		table []string
		// elements counts the headers seen so far of each array of tables.
		elements = map[string]int{}
		// The best line so far is the first whose key shares the most parts with key.
		bestLine, bestShared = 1, 0
	)
	p.Reset(data)
	for p.NextExpression() {
		expr := p.Expression()
		var here []string
		if expr.Kind == unstable.KeyValue {
			here = slices.Clone(table)
		}
		var place unstable.Range
		for parts := expr.Key(); parts.Next(); {
			place = parts.Node().Raw
			here = append(here, strings.ToLower(string(parts.Node().Data)))
			name := strings.Join(here, ".")
			if expr.Kind == unstable.ArrayTable && parts.IsLast() {
				elements[name]++
			}
			if n := elements[name]; n > 0 {
				here = append(here, strconv.Itoa(n-1))
			}
		}
		if expr.Kind != unstable.KeyValue {
			table = here
		}
		if shared := sharedParts(here, key); shared > bestShared {
			bestLine, bestShared = p.Shape(place).Start.Line, shared
		}
	}
	return bestLine
}

// sharedParts counts the leading parts that two keys have in common.
func sharedParts(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && strings.EqualFold(a[n], b[n]) {
		n++
	}
	return n
}
