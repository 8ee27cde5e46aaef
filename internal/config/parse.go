package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// MaxSize bounds pdca.toml.
const MaxSize = 256 << 10

// Parse reads pdca.toml. Its errors are usage faults.
func Parse(data []byte) (*Config, error) {
	data, err := plainText(data)
	if err != nil {
		return nil, err
	}
	if err := checkKeys(data, knownKey); err != nil {
		return nil, err
	}
	c := Default()
	if err := toml.Unmarshal(data, c); err != nil {
		return nil, explain(data, err)
	}
	v := &validator{problem: &problem{}}
	if c.validate(v); v.problem.text != "" {
		return nil, lineError(lineOf(data, v.problem.key), v.problem.text)
	}
	return c, nil
}

// plainText returns a TOML file with LF line ends and no byte order mark.
func plainText(data []byte) ([]byte, error) {
	if len(data) > MaxSize {
		return nil, fault.Usagef("%s is larger than %d KiB", record.FileConfig, MaxSize>>10)
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, fault.Usagef("%s is not UTF-8 text; save it as UTF-8", record.FileConfig)
	}
	// A carriage return in a command of many lines would reach the shell.
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	if before, _, found := bytes.Cut(data, []byte("\r")); found {
		return nil, lineError(bytes.Count(before, []byte("\n"))+1, record.ErrBareCR.Error())
	}
	return data, nil
}

func lineError(line int, text string) error {
	return fault.Usagef("%s line %d: %s", record.FileConfig, line, text)
}

func explain(data []byte, err error) error {
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := decode.Position()
		// The library has no other sign of a wrong type, and words it for Go programmers.
		if t, _, _ := follow(decode.Key()); t != nil && strings.HasPrefix(decode.Error(), "toml: cannot ") {
			return lineError(line, strings.Join(decode.Key(), ".")+" must be "+describeType(t))
		}
		// It names only the first byte of a pasted space or quote.
		if lines := bytes.Split(data, []byte("\n")); line <= len(lines) && column <= len(lines[line-1]) {
			if c, size := utf8.DecodeRune(lines[line-1][column-1:]); size > 1 {
				return lineError(line, fmt.Sprintf("%#U cannot stand here; TOML needs plain spaces and straight quotes", c))
			}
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
