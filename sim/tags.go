package sim

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/core/state"
)

// keys ties each parameter to its field in a params struct.
type keys struct {
	params []Param
	fields map[string][]int
	hidden []state.ParamField // a kit's keys whose names the model has taken
}

func (k *keys) add(t reflect.Type, path []int) error {
	if t.Kind() != reflect.Struct {
		return fmt.Errorf("the params must be a struct, not %v", t)
	}
	for _, f := range state.ParamFields(t) {
		if f.Index = slices.Concat(path, f.Index); f.Hidden {
			k.hidden = append(k.hidden, f)
			continue
		}
		p, err := describeField(f)
		if err == nil && k.fields[p.Key] != nil {
			err = fmt.Errorf("the key %q is taken", p.Key)
		}
		if err != nil {
			return fmt.Errorf("params field %s: %w", f.Name, err)
		}
		k.params, k.fields[p.Key] = append(k.params, p), f.Index
	}
	return nil
}

func describeField(sf state.ParamField) (Param, error) {
	tag := sf.Tag.Get
	p := Param{
		Key: sf.Key, Help: tag("help"), Unit: tag("unit"), Unset: tag("unset"), Default: tag("default"),
		Live: tag("live") == "true", Seed: tag("seed") == "true", Blanks: tag("blanks") == "true", Picture: tag("picture") == "true",
		Optional: sf.Optional, Group: sf.Group, Needs: sf.Needs,
	}
	switch kind := sf.Type.Kind(); {
	case !sf.IsExported():
		return p, fmt.Errorf("it must be exported")
	case kind == reflect.Bool:
		p.Type = BoolParam
	case kind == reflect.Int || kind == reflect.Int64:
		p.Type = IntParam
	case kind == reflect.Float64:
		p.Type = FloatParam
	case kind == reflect.String:
		p.Type = StringParam
	case kind != reflect.Struct:
		return p, fmt.Errorf("it must be a bool, int, int64, float64, string or sim.File, not %v", sf.Type)
	case p.Live:
		return p, fmt.Errorf("a file cannot be live")
	case tag("columns") == "":
		p.Type = TextParam
	default:
		p.Type = TableParam
		for column := range strings.SplitSeq(tag("columns"), ",") {
			column, text := strings.CutSuffix(column, ":text")
			names := strings.Split(column, "|")
			if p.Columns = append(p.Columns, names); text {
				p.TextColumns = append(p.TextColumns, names[0])
			}
		}
	}
	if tag("choices") != "" {
		p.Choices = strings.Split(tag("choices"), ",")
	}
	for i, bound := range []**float64{&p.Min, &p.Max, &p.Above} {
		if text := tag([]string{"min", "max", "above"}[i]); text != "" {
			v, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return p, fmt.Errorf("the bound %q is not a number", text)
			}
			*bound = &v
		}
	}
	return p, nil
}

// settleDefaults gives each key a canonical default, unless it follows from others.
func (k *keys) settleDefaults() error {
	for i := range k.params {
		p := &k.params[i]
		switch {
		case p.Default != "":
		case p.Unset != "":
			continue
		case len(p.Choices) > 0:
			p.Default = p.Choices[0]
		case p.Type == BoolParam || p.Type == IntParam || p.Type == FloatParam:
			p.Default = "0"
		}
		var err error
		if p.Default, err = p.Parse(p.Default); err != nil {
			return fmt.Errorf("the default of %w", err)
		}
	}
	return nil
}

// checkLive tests the live values of a restored state, which no parser has seen.
func (k *keys) checkLive(params reflect.Value) error {
	for _, p := range k.params {
		if !p.Live {
			continue
		}
		var v float64
		switch f := params.FieldByIndex(k.fields[p.Key]); p.Type {
		case IntParam:
			v = float64(f.Int())
		case FloatParam:
			v = f.Float()
		default:
			if len(p.Choices) > 0 && !slices.Contains(p.Choices, f.String()) {
				return BadKey(p.Key, "%.40q is not one of its choices", f.String())
			}
			continue
		}
		if v == 0 && p.Unset != "" {
			continue
		}
		if !finite(v) || p.Min != nil && v < *p.Min || p.Max != nil && v > *p.Max || p.Above != nil && v <= *p.Above {
			return BadKey(p.Key, "%v is out of range", v)
		}
	}
	return nil
}
