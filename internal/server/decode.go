package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/internal/core/suggest"
)

// decode reads a JSON body whatever its Content-Type, since curl -d and PowerShell mislabel it.
// The Origin check, not the type, is what keeps web forms out.
func (s *Server) decode(body []byte, into any, schema *huma.Schema, validate bool) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if len(body) == 0 {
		body = []byte("{}")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return s.decodeProblem(err, schema)
	}
	if end := decoder.InputOffset(); end < int64(len(body)) {
		return problemf(http.StatusBadRequest, "the body is not JSON: more follows the object, after byte %d", end)
	}
	if !validate {
		return nil
	}
	var tree any
	if err := json.Unmarshal(body, &tree); err != nil {
		return s.decodeProblem(err, schema)
	}
	var result huma.ValidateResult
	huma.Validate(s.api.Components.Schemas, schema, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, tree, &result)
	var causes []string
	for _, err := range result.Errors {
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			causes = append(causes, strings.TrimPrefix(detail.Location+": "+detail.Message, ": "))
		}
	}
	if len(causes) > 0 {
		return invalid("%s", strings.Join(causes, "; "))
	}
	return nil
}

func (s *Server) decodeProblem(err error, schema *huma.Schema) error {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return problemf(http.StatusBadRequest, "the body is not JSON: %v, at byte %d", syntax, syntax.Offset)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return problemf(http.StatusBadRequest, "the body is not JSON: it ends too soon")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			wrong.Field = "the body"
		}
		return invalid("%s: expected %s, not %.60s", wrong.Field, jsonKind(wrong.Type), wrong.Value)
	}
	if quoted, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		name, _ := strconv.Unquote(quoted)
		fields := slices.Sorted(maps.Keys(s.api.Components.Schemas.SchemaFromRef(schema.Ref).Properties))
		return invalid("unknown field %.60q; the body takes %s%s", name, strings.Join(fields, ", "), suggest.Hint(name, fields))
	}
	return invalid("%v", err)
}

// whole is an integer in a body. As in JSON Schema, 2.0 and 1e3 are integers too.
type whole int64

func (w *whole) UnmarshalJSON(raw []byte) error {
	n, err := strconv.ParseInt(string(raw), 10, 64)
	if err != nil && string(raw) != "null" {
		v, err := strconv.ParseFloat(string(raw), 64)
		if n = int64(v); err != nil || v != math.Trunc(v) || math.Abs(v) > 1<<53 {
			return &json.UnmarshalTypeError{Value: string(raw), Type: reflect.TypeFor[int64]()}
		}
	}
	*w = whole(n)
	return nil
}

func (w *whole) orNil() *int64 { return (*int64)(w) }

// decodeFew refuses an array or object with too many items before decoding it, since each item may
// take a hundred times its text in memory. The JSON is valid.
func decodeFew(raw []byte, into any, name string, most int) error {
	items, depth, inString := 1, 0, false
	for i := 0; i < len(raw); i++ {
		switch b := raw[i]; {
		case b == '"':
			inString = !inString
		case b == '\\':
			i++
		case inString:
		case b == '[' || b == '{':
			depth++
		case b == ']' || b == '}':
			depth--
		case b == ',' && depth == 1:
			items++
		}
	}
	if items > most {
		return tooLarge("%s: there are %d, over the limit of %d", name, items, most)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); err == nil || wrongType {
		return err
	}
	return invalid("%s: %s", name, strings.TrimPrefix(err.Error(), "json: "))
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a finite number"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}

// checkQuery refuses a parameter that the route does not have, which is likely a misspelling.
func checkQuery(r *http.Request, known []*huma.Param) error {
	if r.URL.RawQuery == "" || len(known) == 0 {
		return nil
	}
	names := make([]string, len(known))
	for i, p := range known {
		names[i] = p.Name
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return problemf(http.StatusBadRequest, "the query cannot be read: %v", err)
	}
	for name := range query {
		if !slices.Contains(names, name) {
			return invalid("unknown query parameter %.40q; this route takes %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
		}
	}
	return nil
}
