package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// MaxSize bounds pdca.toml.
const MaxSize = 256 << 10

// Parse reads pdca.toml. Its errors are usage faults.
func Parse(data []byte) (*Config, error) {
	data, err := plainText(data)
	if err != nil {
		return nil, err
	}
	if err := checkKeys(data, unknownKeyProblem); err != nil {
		return nil, err
	}
	c := Default()
	if err := toml.Unmarshal(data, c); err != nil {
		return nil, decodeError(data, err)
	}
	v := &validator{problem: &problem{}}
	c.validate(v)
	if v.problem.text != "" {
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

// decodeError rewords an error of the TOML decoder for the person who wrote the file.
func decodeError(data []byte, err error) error {
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fault.Usagef("%s: %w", record.FileConfig, err)
	}
	line, column := decode.Position()
	// The library has no other sign of a wrong type, and words it for Go programmers.
	if strings.HasPrefix(decode.Error(), "toml: cannot ") {
		if t, _ := typeOfKey(decode.Key()); t != nil {
			return lineError(line, strings.Join(decode.Key(), ".")+" must be "+describeType(t))
		}
	}
	// Of a pasted space or quote, it names only the first byte.
	if c, size := runeAt(data, line, column); size > 1 {
		return lineError(line, fmt.Sprintf("%#U cannot stand here; TOML needs plain spaces and straight quotes", c))
	}
	return lineError(line, strings.TrimPrefix(decode.Error(), "toml: "))
}

// runeAt returns the character at a position counted from 1, and its size in bytes. That is 0 past the end.
func runeAt(data []byte, line, column int) (c rune, size int) {
	lines := bytes.Split(data, []byte("\n"))
	if line > len(lines) || column > len(lines[line-1]) {
		return utf8.RuneError, 0
	}
	return utf8.DecodeRune(lines[line-1][column-1:])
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
