package sweep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/files/table"
	"github.com/retick/retick/internal/sweep/design"
	"github.com/retick/retick/sim"
)

// remarkColumns may stand in a table of points without being keys.
var remarkColumns = []string{"sample", "run", "id", "index", "name", "label", "note", "notes", "comment", "comments", "remarks", "unnamed:_0", "__index_level_0__"}

func (r *reader) readDesign() {
	s, set := r.later["design"]
	switch name := strings.ToLower(s.Value); {
	case !set:
	case name == latinDesign || name == sobolDesign:
		r.Design = name
		r.Samples, _ = strconv.ParseInt(r.later["samples"].Value, 10, 64) // The value is canonical.
	default:
		r.Design = tableDesign
		var err error
		if r.points, err = r.files.ReadTable(s, r.wantedPoints()); err != nil && r.points.Lines == nil && filepath.Ext(name) == "" && !strings.HasPrefix(name, "<") {
			err = config.Join(s.Errorf("%.40q is not lhs, sobol or a table of points%s", s.Value, suggest.Hint(name, []string{latinDesign, sobolDesign})), err)
		}
		r.faults, r.Samples = append(r.faults, config.Split(err)...), int64(len(r.points.Lines))
	}
}

// ownColumn reports whether a column of the table of points is a parameter of the driver.
func (r *reader) ownColumn(name string) bool {
	_, unknown := r.param(name)
	return unknown != nil && slices.ContainsFunc(r.Options.Own, func(own Own) bool { return own.Name == name })
}

func (r *reader) wantedPoints() table.Wanted {
	isText := func(p sim.Param) bool { return p.Type != sim.IntParam && p.Type != sim.FloatParam }
	var want table.Wanted
	var names []string
	for _, p := range slices.Concat(config.RunnerParams()[:1], r.model.Describe().Params) {
		if !slices.Contains(names, p.Key) {
			if names = append(names, p.Key); isText(p) {
				want.Texts = append(want.Texts, p.Key)
			}
		}
	}
	for _, own := range r.Options.Own {
		if r.ownColumn(own.Name) {
			names, want.Texts = append(names, own.Name), append(want.Texts, own.Name)
		}
	}
	for _, name := range names {
		want.Columns = append(want.Columns, []string{name})
	}
	want.Known = func(typed string) bool { _, err := r.param(table.ColumnName(typed)); return err == nil }
	want.Others = func(typed string) (string, bool, error) {
		name := table.ColumnName(typed)
		p, err := r.param(name)
		switch {
		case err == nil: // A cell of one of the model's tables.
			return name, isText(p), nil
		case slices.Contains(remarkColumns, name):
			return "", false, nil
		}
		hint := cmp.Or(suggest.Hint(name, names), `; remove the column, or name it "note"`)
		return "", false, fmt.Errorf("%.40q is not a key of %s%s", typed, r.Model, hint)
	}
	return want
}

// pointAt returns the place of a key's cell in a row of the table of points.
func (r *reader) pointAt(key string, row int64) config.Setting {
	return config.Setting{Key: key, Source: r.points.Name, Line: r.points.Lines[row]}
}

// addPoints makes a key of each column of the table of points.
func (r *reader) addPoints() {
	const mostFaults = 20
	for _, c := range r.points.Columns {
		if _, set := r.settings[c.Name]; set {
			r.fault(c.Name, "the design has a column of that name too; remove one of the two")
			continue
		}
		key := Key{Name: c.Name, Swept: true, Own: r.ownColumn(c.Name)}
		p, _ := r.param(c.Name)
		numeric := !slices.ContainsFunc(c.Texts, func(cell string) bool {
			_, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
			return err != nil
		})
		index := map[string]int{}
		for row := 0; row < c.Len() && len(r.faults) < mostFaults; row++ {
			s := r.pointAt(c.Name, int64(row))
			if c.Type == sim.TextColumn {
				s.Value = c.Texts[row]
			} else {
				s.Value = strconv.FormatFloat(c.Floats[row], 'g', -1, 64)
			}
			at, known := index[s.Value]
			if !known {
				if at, index[s.Value] = len(key.Values), len(key.Values); key.Own {
					key.Values = append(key.Values, r.ownCell(s, numeric))
				} else {
					r.addValue(&key, p, s)
				}
			}
			key.Rows = append(key.Rows, at)
		}
		if len(key.Values) > 0 {
			r.Keys = append(r.Keys, key)
		}
	}
}

// ownCell returns a cell as JSON: a number if all of its column are, and else a boolean or text.
func (r *reader) ownCell(s config.Setting, numeric bool) string {
	if _, err := strconv.ParseInt(s.Value, 10, 64); numeric && err == nil {
		value, _ := r.parse(sim.Param{Key: s.Key, Type: sim.IntParam}, s)
		return value
	}
	if numeric {
		value, _ := r.parse(sim.Param{Key: s.Key, Type: sim.FloatParam}, s)
		if !strings.ContainsAny(value, ".e") {
			value += ".0"
		}
		return value
	}
	if word := strings.ToLower(s.Value); word == "true" || word == "false" {
		return word
	}
	text, _ := json.Marshal(s.Value) // Any string has JSON.
	return string(text)
}

func (r *reader) addRange(key Key, p sim.Param, s config.Setting) {
	span, err := design.ParseRange(s.Value, p.Type == sim.IntParam)
	switch {
	case key.Swept:
		r.faultAt(s, "a range cannot stand in a list; give it without square brackets")
	case p.Type != sim.IntParam && p.Type != sim.FloatParam:
		r.faultAt(s, "only a number can have a range; list the values, as [A, B]")
	case err != nil:
		r.faultAt(s, "%v", err)
	case r.Design != latinDesign && r.Design != sobolDesign:
		r.faultAt(s, "a range needs design: lhs or design: sobol, and samples")
	default:
		if p.Above != nil && span.Low == *p.Above && !span.Whole { // No sample lies at the very end.
			p.Above = nil
		}
		for _, end := range []float64{span.Low, span.High} {
			s.Value = span.Format(end)
			r.parse(p, s)
		}
		key.Range, key.Swept, key.Values = &span, true, nil
		r.Keys = append(r.Keys, key)
	}
}

// checkDesign checks the design against the keys, once each is sound.
func (r *reader) checkDesign() {
	at, ranges := r.later["design"], len(r.sampledKeys())
	samples, counted := r.later["samples"]
	switch ranged := r.Design == latinDesign || r.Design == sobolDesign; {
	case counted && !ranged:
		r.faultAt(samples, "only design: lhs and design: sobol take samples")
	case ranged && !counted:
		r.faultAt(at, "the key samples is missing; say how many to draw")
	case ranged && ranges == 0:
		r.faultAt(at, "no key has a range to sample; give one, as in KEY: uniform(0, 1)")
	case r.Design == sobolDesign && ranges > design.MaxSobolKeys:
		r.faultAt(at, "sobol takes at most %d ranges", design.MaxSobolKeys)
	case r.Design != "" && r.designRows()*r.combinations() > maxSampledPoints:
		r.faultAt(at, "its %d rows times the lists make over %d points; lower samples or shorten the lists", r.designRows(), maxSampledPoints)
	}
	for name, taken := range map[string]bool{sampleColumn: r.Design != "", distanceColumn: r.later["target"].Value != ""} {
		if k := r.key(name); taken && k != nil && k.Swept {
			r.fault(name, "the results of this study have a column of that name, so the key cannot be swept in it")
		}
	}
}
