package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// oldTable is a table of a pdca-harness config. It loses each key as that is
// carried over, so what is left has no counterpart here. The old tool took any key, so no struct can hold its file.
type oldTable map[string]any

// take removes a key and returns its value, if that is a T.
func take[T any](t oldTable, key string) T {
	value, ok := t[key].(T)
	if ok {
		delete(t, key)
	}
	return value
}

func (t oldTable) table(key string) oldTable {
	table, _ := t[key].(map[string]any)
	return table
}

// tables returns the rows of an array of tables.
func (t oldTable) tables(key string) []oldTable {
	list, _ := t[key].([]any)
	var tables []oldTable
	for i, item := range list {
		// A bare string is a row with only a command.
		if cmd, ok := item.(string); ok {
			list[i] = map[string]any{"cmd": cmd}
		}
		if table, ok := list[i].(map[string]any); ok {
			tables = append(tables, table)
		}
	}
	return tables
}

// words takes a string or a list of them.
func (t oldTable) words(key string) []string {
	if word := take[string](t, key); word != "" {
		return []string{word}
	}
	var words []string
	for _, word := range take[[]any](t, key) {
		words = append(words, fmt.Sprint(word))
	}
	return words
}

// left lists the keys that remain.
func (t oldTable) left(prefix string) []string {
	var keys []string
	prefix = fmt.Sprintf("%.200s", prefix) // It is cut, since every key below repeats it.
	for key, value := range t {
		list, _ := value.([]any)
		switch {
		case t.table(key) != nil:
			keys = append(keys, t.table(key).left(prefix+key+".")...)
		case slices.ContainsFunc(list, isTable):
			for _, row := range t.tables(key) {
				keys = append(keys, row.left(prefix+key+".")...)
			}
		case list == nil || len(list) > 0:
			keys = append(keys, prefix+key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func isTable(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

// section writes a table.
func section(header string, keys ...string) string {
	return "\n" + header + "\n" + strings.Join(keys, "")
}

// setting is what a key of pdca.toml can hold. All of these encode.
type setting interface {
	~string | int | bool | []string | Condition
}

// always writes the line of a key.
func always[T setting](key string, value T) string {
	var line strings.Builder
	_ = toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]T{key: value})
	return line.String()
}

// ifSet is always, but writes nothing for a zero value.
func ifSet[T setting](key string, value T) string {
	if reflect.ValueOf(value).IsZero() {
		return ""
	}
	return always(key, value)
}
