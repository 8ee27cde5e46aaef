package main

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
)

func configPage() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Config\n\n<!-- %s -->\n\n", notice)
	b.WriteString(
		"`pdca.toml` is read from the tip of the default branch. Every key has a default, so an empty file is valid.\n" +
			"An unknown key or value is an error that names its line and the nearest match.\n",
	)
	writeTable(&b, "", reflect.ValueOf(config.Default()).Elem(), map[reflect.Type]string{})
	return b.String()
}

// writeTable describes the value at a key, and the tables below it. A type is
// spelt out once; seen holds where.
func writeTable(b *strings.Builder, key string, v reflect.Value, seen map[reflect.Type]string) {
	title := "[%s]"
	for v.Kind() != reflect.Struct {
		switch v.Kind() {
		case reflect.Map:
			key += "." + placeholder(v.Type().Key())
		case reflect.Slice:
			title = "[[%s]]"
		default:
		}
		v = reflect.Zero(v.Type().Elem())
	}
	title = "`" + fmt.Sprintf(title, key) + "`"
	if first, ok := seen[v.Type()]; ok {
		fmt.Fprintf(b, "\n## %s\n\nThe keys are those of %s.\n", title, first)
		return
	}
	seen[v.Type()] = title
	fields := keysOf(v.Type())
	var rows string
	for _, f := range fields {
		if !isTable(f.Type) || f.Tag.Get("doc") != "" {
			rows += fmt.Sprintf(
				"| `%s` | %s | %s | %s |\n",
				keyName(f),
				typeName(f.Type),
				defaultOf(f, v.FieldByIndex(f.Index)),
				cell(f.Tag.Get("doc")),
			)
		}
	}
	if rows != "" {
		fmt.Fprintf(b, "\n## %s\n\n| Key | Type | Default | Meaning |\n| --- | --- | --- | --- |\n%s", title, rows)
	}
	for _, f := range fields {
		if isTable(f.Type) {
			writeTable(b, strings.TrimPrefix(key+"."+keyName(f), "."), v.FieldByIndex(f.Index), seen)
		}
	}
}

func keysOf(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(
		reflect.VisibleFields(t),
		func(f reflect.StructField) bool { return keyName(f) == "" || keyName(f) == "-" },
	)
}

func keyName(f reflect.StructField) string {
	key, _, _ := strings.Cut(f.Tag.Get("toml"), ",")
	return key
}

// placeholder stands for a key that the user chooses.
func placeholder(t reflect.Type) string {
	if t.Name() == "string" {
		return "NAME"
	}
	return strings.ToUpper(t.Name())
}

func isTable(t reflect.Type) bool {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Map || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return typeName(t.Elem())
	case reflect.Slice:
		return "list of " + typeName(t.Elem()) + "s"
	case reflect.Map, reflect.Struct:
		return "table"
	case reflect.Bool:
		return "boolean"
	case reflect.String:
		return "string"
	case reflect.Float64:
		return "number"
	default:
		return "integer"
	}
}

// defaultOf prefers the default tag, which is for a default that is filled in later.
func defaultOf(f reflect.StructField, v reflect.Value) string {
	text := ""
	switch {
	case v.Kind() == reflect.Bool || !v.IsZero() && (v.CanInt() || v.CanFloat() || v.Kind() == reflect.String):
		text = fmt.Sprint(v)
	case v.Kind() == reflect.Slice && v.Len() > 0 && !isTable(v.Type()):
		text = strings.ReplaceAll(fmt.Sprintf("%q", v), `" "`, `", "`)
	}
	if text = cmp.Or(f.Tag.Get("default"), text); text == "" {
		return ""
	}
	return "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
}
