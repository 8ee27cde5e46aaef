package agent

import (
	"errors"
	"fmt"
	"io/fs"
)

// settings is a vendor's config file, of which we know only some keys.
type settings map[string]any

// userSettings returns the given keys of a user's config file, which may be
// absent. Callers ask only for the keys that say how to reach a model, so the
// user's hooks, servers and instructions stay behind.
func userSettings(host Host, file string, decode func([]byte, any) error, keys ...string) (settings, error) {
	data, err := host.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return settings{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	var all settings
	if err := decode(data, &all); err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	kept := settings{}
	for _, key := range keys {
		if value, ok := all[key]; ok {
			kept[key] = value
		}
	}
	return kept, nil
}

// table returns the table at a key, making it if need be.
func (s settings) table(key string) settings {
	t, ok := s[key].(map[string]any)
	if !ok {
		t = map[string]any{}
		s[key] = t
	}
	return t
}

// text returns the string at a key, or "" if something else or nothing is there.
func (s settings) text(key string) string {
	text, _ := s[key].(string)
	return text
}

// addSettings adds a config file to the launch's files.
func (l *Launch) addSettings(file string, s settings, encode func(any) ([]byte, error)) error {
	data, err := encode(s)
	if err != nil {
		return fmt.Errorf("encode %s: %w", file, err)
	}
	l.Files[file] = data
	return nil
}
