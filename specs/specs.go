// Package specs holds the formats that git pdca promises to keep, and lets
// tests hold the code to their JSON Schemas.
package specs

import (
	"embed"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

//go:embed schemas/*.json
var schemas embed.FS

var (
	resolving      sync.Mutex
	resolvedByName = map[string]*jsonschema.Resolved{}
)

// Validate checks a JSON document against schemas/<name>.schema.json.
func Validate(name string, document []byte) error {
	resolved, err := resolve(name)
	if err != nil {
		return fmt.Errorf("schema %s: %w", name, err)
	}
	var value map[string]any // The validator takes only what encoding/json decodes untyped.
	if err := json.Unmarshal(document, &value); err != nil {
		return fmt.Errorf("not one JSON object: %w", err)
	}
	return resolved.Validate(value)
}

// resolve reads a schema and those that it refers to, once.
func resolve(name string) (*jsonschema.Resolved, error) {
	resolving.Lock()
	defer resolving.Unlock()
	if resolved, ok := resolvedByName[name]; ok {
		return resolved, nil
	}
	base := &url.URL{Scheme: "file", Path: "/" + name + ".schema.json"}
	schema, err := load(base)
	if err != nil {
		return nil, err
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{BaseURI: base.String(), Loader: load})
	if err != nil {
		return nil, err
	}
	resolvedByName[name] = resolved
	return resolved, nil
}

func load(uri *url.URL) (*jsonschema.Schema, error) {
	data, err := schemas.ReadFile("schemas/" + path.Base(uri.Path))
	if err != nil {
		return nil, err
	}
	schema := &jsonschema.Schema{}
	return schema, json.Unmarshal(data, schema)
}
