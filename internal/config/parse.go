package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// MaxSize bounds pdca.toml.
const MaxSize = 256 << 10

// Parse reads pdca.toml. Its errors are usage faults.
func Parse(data []byte) (*Config, error) {
	if len(data) > MaxSize {
		return nil, fault.Usagef("%s is larger than %d KiB", record.FileConfig, MaxSize>>10)
	}
	// A carriage return in a command of many lines would reach the shell.
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, fault.Usagef("%s is not UTF-8 text; save it as UTF-8", record.FileConfig)
	}
	c := Default()
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(c); err != nil {
		return nil, explain(err)
	}
	v := &validator{problem: &problem{}}
	if c.validate(v); v.problem.text != "" {
		return nil, lineError(lineOf(data, v.problem.key), v.problem.text)
	}
	return c, nil
}

func lineError(line int, text string) error {
	return fault.Usagef("%s line %d: %s", record.FileConfig, line, text)
}

func explain(err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := strict.Errors[0]
		line, _ := first.Position()
		_, key, known := follow(first.Key())
		return lineError(line, fmt.Sprintf("unknown key %q%s", key, suggest.Hint(key, known)))
	}
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		// The library has no other sign of a wrong type, and words it for Go programmers.
		if t, _, _ := follow(decode.Key()); t != nil && strings.HasPrefix(decode.Error(), "toml: cannot ") {
			return lineError(line, strings.Join(decode.Key(), ".")+" must be "+describeType(t))
		}
		return lineError(line, strings.TrimPrefix(decode.Error(), "toml: "))
	}
	return fault.Usagef("%s: %w", record.FileConfig, err)
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describeType(t.Elem())
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Struct {
			return "a list of tables, each headed [[...]]"
		}
		return `a list of strings, such as ["a", "b"]`
	case reflect.String:
		return "a string in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	default:
		return "a table"
	}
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
		parent := t
		known = nil
		for _, f := range reflect.VisibleFields(parent) {
			name := f.Tag.Get("toml")
			if name == "" || name == "-" {
				continue
			}
			if known = append(known, name); strings.EqualFold(name, part) {
				t = f.Type
			}
		}
		if t == parent {
			return nil, part, known
		}
	}
	return t, key[len(key)-1], nil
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

// validator checks the values below one key and keeps the first problem.
type validator struct {
	key     []string
	problem *problem
}

type problem struct {
	key  []string
	text string
}

func (v *validator) at(key ...string) *validator {
	return &validator{key: slices.Concat(v.key, key), problem: v.problem}
}

func (v *validator) index(i int) *validator { return v.at(strconv.Itoa(i)) }

// errorf reports a problem in a sentence whose subject is the key.
func (v *validator) errorf(format string, args ...any) {
	if v.problem.text != "" {
		return
	}
	named := slices.DeleteFunc(slices.Clone(v.key), func(part string) bool { return strings.Trim(part, "0123456789") == "" })
	*v.problem = problem{key: v.key, text: strings.Join(named, ".") + " " + fmt.Sprintf(format, args...)}
}

func (v *validator) require(key, value string) {
	if strings.TrimSpace(value) == "" {
		v.at(key).errorf("is required")
	}
}

func (v *validator) between(key string, value, least, most int) {
	if value < least || value > most {
		v.at(key).errorf("must be from %d to %d", least, most)
	}
}

func (v *validator) globs(key string, patterns []string) {
	for _, p := range patterns {
		if p == "" || strings.HasPrefix(p, "/") || strings.HasPrefix(p, "./") || strings.HasPrefix(p, "!") ||
			strings.Contains(p, `\`) || strings.Contains(p, "../") || !doublestar.ValidatePattern(p) {
			v.at(key).errorf("has the bad pattern %q; write it from the repository's root, such as src/**", p)
		}
	}
}

func oneOf[S ~string](v *validator, key string, value S, allowed ...S) {
	if !slices.Contains(allowed, value) {
		v.at(key).errorf("cannot be %q%s", value, suggest.Hint(value, allowed))
	}
}
