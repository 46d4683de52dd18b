package sim

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
)

// ParamType is the kind of value that a key takes.
type ParamType string

// The kinds of value. Text and table keys name a file.
const (
	BoolParam   ParamType = "bool"
	IntParam    ParamType = "int"
	FloatParam  ParamType = "float"
	StringParam ParamType = "string"
	TextParam   ParamType = "text_file"
	TableParam  ParamType = "table_file"
)

// Param describes one config key. [Define] makes these from the tags of a params struct.
type Param struct {
	Key  string    `json:"key"`
	Type ParamType `json:"type"`
	Help string    `json:"help"`
	Unit string    `json:"unit,omitempty"`
	// Default is in canonical form. It is empty where there is none, or it follows from other keys.
	Default string `json:"default"`
	// Unset says in words what a key without a Default comes to.
	Unset string `json:"unset,omitempty"`
	// Min and Max are the inclusive range of a number, and Above an exclusive lower bound. Nil is no bound.
	Min   *float64 `json:"min,omitempty"`
	Max   *float64 `json:"max,omitempty"`
	Above *float64 `json:"above,omitempty"`
	// Choices lists all that a string may be, if it is limited.
	Choices []string `json:"choices,omitempty"`
	// Columns lists what is read from a table. Each entry is a full name and then its short names.
	Columns [][]string `json:"columns,omitempty"`
	// TextColumns names those of the Columns that hold text, and Blanks allows empty cells.
	TextColumns []string `json:"text_columns,omitempty"`
	Blanks      bool     `json:"blanks,omitempty"`
	// Picture lets the file be a PNG or a PGM instead.
	Picture bool `json:"picture,omitempty"`
	// Cells makes keys of a table's cells: with a cell whose Key is "mass", "ROW.mass" is a key for any
	// ROW. Set it in [Definition.EditParam]. [Context.Cells] gives those that are set.
	Cells []Param `json:"cells,omitempty"`
	// Live marks a key that may change during a run. Its value is part of the state.
	Live bool `json:"live,omitempty"`
	// Seed marks a key that replicates and reseeded branches vary.
	Seed bool `json:"seed,omitempty"`
	// Optional marks a key that leaves no trace in a recording while it is unset, so that a model can
	// gain it and keep its hashes.
	Optional bool `json:"optional,omitempty"`
	// Group is the heading under which lists show the key.
	Group string `json:"group,omitempty"`
	// Needs lists what must all hold for the key to do anything. "a=b" holds where key a is b, plain "a"
	// where a is not empty, 0, false or none, and "x|y" where either does.
	Needs []string `json:"needs,omitempty"`
}

// Parse checks a value as someone typed it and returns its canonical form, or a [*ConfigError].
func (p Param) Parse(text string) (string, error) {
	text = strings.TrimSpace(text)
	switch {
	case p.Type == IntParam || p.Type == FloatParam:
		return p.parseNumber(text)
	case p.Type == BoolParam:
		switch strings.ToLower(text) {
		case "true", "on", "yes", "1":
			return "true", nil
		case "false", "off", "no", "0":
			return "false", nil
		}
		return "", BadKey(p.Key, "%.40q is neither on nor off", text)
	case len(p.Choices) == 0:
		return text, nil
	}
	for _, choice := range p.Choices {
		if strings.EqualFold(choice, text) {
			return choice, nil
		}
	}
	return "", BadKey(p.Key, "%.40q is not one of %s%s", text, strings.Join(p.Choices, ", "), suggest.Hint(text, p.Choices))
}

func (p Param) parseNumber(typed string) (string, error) {
	text := strings.ReplaceAll(typed, "\u2212", "-") // The minus sign of typeset text.
	v, err := strconv.ParseFloat(text, 64)
	switch {
	case text == "":
		return "", BadKey(p.Key, "the value is empty; give a number or remove the key")
	case strings.Contains(text, ",") && strings.Trim(text, "0123456789,.+-eE") == "":
		return "", BadKey(p.Key, "%.40q is ambiguous; write decimals with a point, and no thousands separator", typed)
	case err != nil && !errors.Is(err, strconv.ErrRange), strings.ContainsAny(text, "xX"):
		return "", BadKey(p.Key, "%.40q is not a number", typed)
	case math.IsNaN(v) || math.IsInf(v, 0):
		return "", BadKey(p.Key, "%.40q is not a finite number", typed)
	case p.Min != nil && v < *p.Min:
		return "", BadKey(p.Key, "%.40s is out of range; the least is %s", typed, formatBound(*p.Min))
	case p.Above != nil && v <= *p.Above:
		return "", BadKey(p.Key, "%.40s is out of range; it must be above %s", typed, formatBound(*p.Above))
	case p.Max != nil && v > *p.Max:
		return "", BadKey(p.Key, "%.40s is out of range; the most is %s", typed, formatBound(*p.Max))
	case v == 0: // Minus zero would hash differently.
		return "0", nil
	case p.Type == FloatParam:
		return strconv.FormatFloat(v, 'g', -1, 64), nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.FormatInt(n, 10), nil
	}
	if v != math.Floor(v) {
		return "", BadKey(p.Key, "%.40s is not a whole number", typed)
	}
	if math.Abs(v) >= 1<<53 {
		return "", BadKey(p.Key, "%.40s is too large; write at most 18 plain digits", typed)
	}
	return strconv.FormatInt(int64(v), 10), nil
}

func formatBound(v float64) string {
	if v == math.Floor(v) && math.Abs(v) < 1e11 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
