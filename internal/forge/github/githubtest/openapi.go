package githubtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// OpenAPIVariable names GitHub's OpenAPI description, api.github.com.json.
const OpenAPIVariable = "PDCA_OPENAPI"

const repoPath = "/repos/{owner}/{repo}"

var description = sync.OnceValues(loadDescription)

// loadDescription reads only our routes and what they refer to. The whole
// description takes seconds and most of a gigabyte.
func loadDescription() (*openapi3.T, error) {
	data, err := os.ReadFile(os.Getenv(OpenAPIVariable))
	if err != nil {
		return nil, err
	}
	type named = map[string]json.RawMessage
	var whole struct {
		Paths      named
		Components map[string]named
	}
	if err := json.Unmarshal(data, &whole); err != nil {
		return nil, err
	}
	paths, components := named{}, map[string]named{}
	reference := regexp.MustCompile(`"#/components/(\w+)/([^"/]+)"`)
	var keep func(json.RawMessage)
	keep = func(part json.RawMessage) {
		for _, match := range reference.FindAllStringSubmatch(string(part), -1) {
			kind, name := match[1], match[2]
			if components[kind] == nil {
				components[kind] = named{}
			}
			if components[kind][name] == nil {
				components[kind][name] = whole.Components[kind][name]
				keep(whole.Components[kind][name])
			}
		}
	}
	for _, route := range routes() {
		_, path, _ := strings.Cut(route.pattern, " ")
		paths[repoPath+path] = whole.Paths[repoPath+path]
		keep(whole.Paths[repoPath+path])
	}
	if data, err = json.Marshal(object{"openapi": "3.0.3", "paths": paths, "components": components}); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(data)
}

// conforms checks an exchange against the description, if there is one.
func conforms(r *http.Request, body []byte, status int, header http.Header, answer []byte) error {
	if os.Getenv(OpenAPIVariable) == "" {
		return nil
	}
	doc, err := description()
	if err != nil {
		return err
	}
	_, path, _ := strings.Cut(r.Pattern, " /api/v3")
	item := doc.Paths.Value(path)
	if item == nil || item.GetOperation(r.Method) == nil {
		return fmt.Errorf("it has no %s", r.Pattern)
	}
	route := &routers.Route{
		Spec:      doc,
		Path:      path,
		PathItem:  item,
		Method:    r.Method,
		Operation: item.GetOperation(r.Method),
	}
	in := &openapi3filter.RequestValidationInput{
		Request:    r.Clone(r.Context()),
		Route:      route,
		PathParams: map[string]string{},
		Options:    &openapi3filter.Options{SkipSettingDefaults: true},
	}
	in.Request.Body = io.NopCloser(bytes.NewReader(body))
	for _, p := range route.Operation.Parameters {
		in.PathParams[p.Value.Name] = r.PathValue(p.Value.Name)
	}
	if err := knownNames(route.Operation, r, body); err != nil {
		return err
	}
	if err := openapi3filter.ValidateRequest(r.Context(), in); err != nil {
		return err
	}
	out := &openapi3filter.ResponseValidationInput{RequestValidationInput: in, Status: status, Header: header}
	return openapi3filter.ValidateResponse(r.Context(), out.SetBodyBytes(answer))
}

// knownNames catches a misspelt optional parameter or key, which the schemas allow.
func knownNames(op *openapi3.Operation, r *http.Request, body []byte) error {
	for name := range r.URL.Query() {
		if op.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("it has no parameter %q", name)
		}
	}
	if op.RequestBody == nil {
		return nil
	}
	var keys object
	if err := json.Unmarshal(body, &keys); err != nil {
		return err
	}
	for key := range keys {
		if op.RequestBody.Value.Content.Get("application/json").Schema.Value.Properties[key] == nil {
			return fmt.Errorf("it has no key %q", key)
		}
	}
	return nil
}
