package server

import (
	"cmp"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// A route is one operation of the API. The handler, its checks and its OpenAPI entry all come from it.
type route struct {
	// pattern is the method and the path.
	pattern, id, summary string
	need                 access
	// status is that of success, if it is not 200.
	status int
	query  []*huma.Param
	body   bodyKind
	// repeatable marks a route that takes an idempotency key.
	repeatable bool
	// needsField marks a body that must have one of its fields, although none is required.
	needsField bool
	// headers describes those of a success, and also the other statuses that are no problem.
	headers map[string]string
	also    map[int]*huma.Response
	// takes and gives describe, by media type, the bodies that handle does not know the Go types of.
	takes, gives map[string]*huma.MediaType
}

// none is the type of a body that is not there.
type none struct{}

// handle adds a route that takes and gives JSON. An empty body is an empty object.
func handle[In, Out any](s *Server, rt route, answer func(*call, *In) (*Out, error)) {
	var schema *huma.Schema
	if reflect.TypeFor[In]() != reflect.TypeFor[none]() {
		schema = schemaOf[In](s)
		rt.takes = map[string]*huma.MediaType{jsonType: {Schema: schema}}
	}
	if reflect.TypeFor[Out]() != reflect.TypeFor[none]() {
		rt.gives = map[string]*huma.MediaType{jsonType: {Schema: schemaOf[Out](s)}}
	}
	s.handleRaw(rt, func(c *call) error {
		in := new(In)
		if schema != nil {
			if err := c.admitDecoding(rt.body); err != nil {
				return err
			}
			// Validating by schema would box every number of a large body, so those check themselves.
			if err := s.decode(c.body, in, schema, rt.body == smallBody); err != nil {
				return err
			}
		}
		out, err := answer(c, in)
		switch {
		case err != nil:
			return err
		case out == nil:
			c.w.WriteHeader(http.StatusNoContent)
			return nil
		}
		return c.w.sendJSON(cmp.Or(rt.status, http.StatusOK), out)
	})
}

// handleRaw adds a route that writes its own answer, unless it returns an error first.
func (s *Server) handleRaw(rt route, answer func(*call) error) {
	s.mux.Handle(rt.pattern, s.guard(rt, answer))
	method, path, _ := strings.Cut(rt.pattern, " ")
	status := cmp.Or(rt.status, http.StatusOK)
	op := &huma.Operation{
		Method: method, Path: path, OperationID: rt.id, Summary: rt.summary,
		Extensions: map[string]any{"x-access": accessNames[rt.need]},
		Responses: map[string]*huma.Response{
			strconv.Itoa(status): {Description: http.StatusText(status), Content: rt.gives},
			"default": {
				Description: "A problem",
				Content:     map[string]*huma.MediaType{"application/problem+json": {Schema: schemaOf[problem](s)}},
			},
		},
	}
	for name, help := range rt.headers {
		success := op.Responses[strconv.Itoa(status)]
		if success.Headers == nil {
			success.Headers = map[string]*huma.Header{}
		}
		success.Headers[name] = header(name, help)
	}
	for status, response := range rt.also {
		op.Responses[strconv.Itoa(status)] = response
	}
	for _, name := range pathParameter.FindAllStringSubmatch(path, -1) {
		op.Parameters = append(op.Parameters, &huma.Param{Name: name[1], In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	op.Parameters = append(op.Parameters, rt.query...)
	if rt.repeatable {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: retryKeyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
			Description: "Any text that is new for each simulation. A repeat with the same key and body makes no second one.",
		})
	}
	if rt.takes != nil {
		op.RequestBody = &huma.RequestBody{Content: rt.takes, Required: s.needsBody(rt)}
	}
	if rt.need != needNothing {
		op.Security = []map[string][]string{{"token": {}}, {"login": {}}}
	}
	s.api.AddOperation(op)
}

// needsBody reports whether a route refuses an empty body, which in JSON stands for an empty object.
func (s *Server) needsBody(rt route) bool {
	media := rt.takes[jsonType]
	if media == nil || media.Schema == nil {
		return media == nil
	}
	schema := s.api.Components.Schemas.SchemaFromRef(media.Schema.Ref)
	return rt.needsField || len(schema.Required) > 0
}

func header(name, help string) *huma.Header {
	if name == stepHeader {
		return &huma.Header{Description: help, Schema: &huma.Schema{Type: huma.TypeInteger}}
	}
	return &huma.Header{Description: help, Schema: &huma.Schema{Type: huma.TypeString}}
}

var pathParameter = regexp.MustCompile(`{(\w+)}`)

var accessNames = [...]string{"anyone", "tenant", "admin", "watch", "steer", "owner"}

func newAPI() *huma.OpenAPI {
	name := func(t reflect.Type, hint string) string {
		name := huma.DefaultSchemaNamer(t, hint)
		if name == "Description" {
			return "Model"
		}
		return name
	}
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "Retick", Version: "1",
			Description: "Hosts deterministic simulations. Each operation's x-access says who may call it.",
		},
		Components: &huma.Components{
			Schemas: huma.NewMapRegistry("#/components/schemas/", name),
			SecuritySchemes: map[string]*huma.SecurityScheme{
				"token": {Type: "http", Scheme: "bearer", Description: "A tenant's token, or a share link's. A server without tokens needs none."},
				"login": {Type: "apiKey", In: "cookie", Name: loginCookie},
			},
		},
	}
}

func schemaOf[T any](s *Server) *huma.Schema {
	return s.api.Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

// content describes a body that is opaque, or text, in each of the media types.
func content(types ...string) map[string]*huma.MediaType {
	media := map[string]*huma.MediaType{}
	for _, name := range types {
		media[name] = &huma.MediaType{}
	}
	return media
}

func queryParameter(name, typ, help string) *huma.Param {
	return &huma.Param{Name: name, In: "query", Description: help, Schema: &huma.Schema{Type: typ}}
}
