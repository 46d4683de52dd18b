package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/internal/sweep/design"
	"github.com/retick/retick/sim"
)

// seedGap keeps a model's further seeds apart from its first, in every replicate.
const seedGap = maxReplicates

// studyParams describes the keys that only a sweep file has.
var studyParams = []sim.Param{
	{Key: "model", Type: sim.StringParam},
	{Key: "replicates", Type: sim.IntParam, Min: new(1.0), Max: new(float64(maxReplicates))},
	{Key: "average_from", Type: sim.IntParam, Min: new(0.0)},
	{Key: "plot_y", Type: sim.StringParam},
	{Key: "plot_x", Type: sim.StringParam},
	{Key: "plot_by", Type: sim.StringParam},
	{Key: "plot_log", Type: sim.StringParam, Choices: []string{"none", "x", "y", "xy"}},
}

// laterParams give way to a model's key of the same name. With studyPrefix in front they are always the study's.
var laterParams = []sim.Param{
	{Key: "design", Type: sim.StringParam},
	{Key: "samples", Type: sim.IntParam, Min: new(2.0), Max: new(float64(maxSampledPoints))},
	{Key: "target", Type: sim.StringParam},
	{Key: "series", Type: sim.StringParam},
	{Key: "series_every", Type: sim.IntParam, Min: new(1.0)},
}

const studyPrefix = "study_"

// Options is what a study needs besides its file.
type Options struct {
	// Name is the file's, for messages.
	Name string
	Find Finder
	Open config.Opener
	// DefaultModel runs if the file names none.
	DefaultModel string
	MaxMemory    int64
	Driven       bool
	// Own holds the driver's parameters.
	Own []Own
	// Unread holds the faults of lines that gave no setting, to be reported with the rest.
	Unread error
}

// Own is a parameter of the function that drives a study.
type Own struct {
	Name string
	// Values holds one value or a list, as JSON. A string may be a range. Without any, a table of points may give them.
	Values []string
	Listed bool
	// Whole makes a range give whole numbers.
	Whole bool
}

// reader makes a study of a file's settings, and gathers their faults.
type reader struct {
	*Study
	Options  Options
	files    config.Files
	settings map[string]config.Setting
	// later holds the settings of the laterParams, by their plain names.
	later map[string]config.Setting
	// points is the design's table, if it is one.
	points sim.File
	faults []error
}

// Read checks a whole sweep file, every combination of its values included. Of two settings of one
// key the later wins. Faults are [*sim.ConfigError].
func Read(settings []config.Setting, o Options) (*Study, error) {
	r := &reader{Options: o, settings: map[string]config.Setting{}, later: map[string]config.Setting{}, Study: &Study{
		Format: firstFormat, Replicates: 1, AverageFrom: -1, Driven: o.Driven, MaxMemory: o.MaxMemory,
	}}
	r.faults = config.Split(o.Unread)
	var order []string
	for _, s := range settings {
		if _, again := r.settings[s.Key]; !again {
			order = append(order, s.Key)
		}
		r.settings[s.Key] = s
	}
	var err error
	if r.model, err = o.Find(cmp.Or(r.settings["model"].Value, o.DefaultModel)); err != nil {
		return nil, config.Join(o.Unread, r.at("model").Errorf("%s", strings.TrimPrefix(err.Error(), "model: ")))
	}
	desc := r.model.Describe()
	r.Model, r.Revision = desc.Name, desc.Revision
	r.files = config.Files{Model: desc, Open: o.Open, MaxBytes: o.MaxMemory, IsSet: func(key string) bool {
		return r.settings[key].Value != "" || slices.ContainsFunc(r.points.Columns, func(c sim.Column) bool { return c.Name == key })
	}}
	order = slices.DeleteFunc(order, r.takeLater)
	r.readDesign()
	for _, key := range order {
		r.add(r.settings[key])
	}
	r.addPoints()
	r.addOwn()
	r.addSeeds(desc)
	if r.checkSize(); len(r.faults) == 0 {
		r.checkDesign()
	}
	if len(r.faults) == 0 {
		r.prepare()
		r.checkPoints()
	}
	if err := config.Join(r.faults...); err != nil {
		return nil, err
	}
	if len(r.later)+len(r.keysWhere(func(k *Key) bool { return k.Own })) > 0 {
		r.Format = latestFormat
	}
	return r.Study, nil
}

// at returns the setting of a key, or the whole file's place if it is unset.
func (r *reader) at(key string) config.Setting {
	if s, ok := r.settings[key]; ok {
		return s
	}
	return config.Setting{Key: key, Source: r.Options.Name}
}

func (r *reader) fault(key, format string, args ...any) { r.faultAt(r.at(key), format, args...) }

func (r *reader) faultAt(s config.Setting, format string, args ...any) {
	r.faults = append(r.faults, s.Errorf(format, args...))
}

// locate keeps the faults in err, each with a suffix and with the place of its key.
func (r *reader) locate(err error, suffix string, at func(key string) config.Setting) {
	for _, err := range config.Split(err) {
		fault := sim.ConfigError{Cause: err.Error()}
		if known, ok := errors.AsType[*sim.ConfigError](err); ok {
			fault = *known
		}
		if fault.Cause += suffix; fault.File == "" {
			fault.File, fault.Line = at(fault.Key).Source, at(fault.Key).Line
		}
		r.faults = append(r.faults, &fault)
	}
}

// parse returns a setting's value in canonical form, or keeps its fault.
func (r *reader) parse(p sim.Param, s config.Setting) (string, bool) {
	value, err := p.Parse(s.Value)
	r.locate(err, "", func(string) config.Setting { return s })
	return value, err == nil
}

// takeLater reports whether a key is one of the laterParams, and keeps its setting if so.
func (r *reader) takeLater(key string) bool {
	s, name := r.settings[key], strings.TrimPrefix(key, studyPrefix)
	p, unknown := sim.Description{Params: laterParams}.Param(name)
	if _, notTheModels := r.model.Describe().Param(key); unknown != nil || notTheModels == nil {
		return false
	}
	var ok bool
	switch _, twice := r.later[name]; {
	case twice:
		r.faultAt(s, "the key is given twice")
	case s.Items != nil && name != "series":
		r.faultAt(s, "this key cannot be swept; give one value")
	default:
		if s.Value, ok = r.parse(p, s); ok && s.Value != "" {
			r.later[name] = s
		}
	}
	return true
}

// param describes a key that runs can differ in.
func (r *reader) param(key string) (sim.Param, error) {
	return sim.Description{Params: slices.Concat(config.RunnerParams()[:1], r.model.Describe().Params)}.Param(key)
}

func (r *reader) add(s config.Setting) {
	known := sim.Description{Params: slices.Concat(studyParams, r.model.Describe().Params, config.RunnerParams(), laterParams)}
	p, err := known.Param(s.Key)
	varied, notVaried := r.param(s.Key)
	isStudys := slices.ContainsFunc(studyParams, func(own sim.Param) bool { return own.Key == s.Key })
	switch {
	case err != nil:
		r.locate(err, "", r.at)
	case notVaried != nil && !isStudys:
		r.faultAt(s, "a sweep writes no trajectories; remove the key, and rerun a row to get its own")
	case s.Items != nil && len(s.Items) == 0:
		r.faultAt(s, "the list is empty")
	case !isStudys:
		r.addKey(varied, s)
	case s.Items != nil && s.Key != "plot_y":
		r.faultAt(s, "this key cannot be swept; give one value")
	default:
		if value, ok := r.parse(p, s); ok {
			r.setStudyKey(s.Key, value)
		}
	}
}

func (r *reader) setStudyKey(key, value string) {
	number, _ := strconv.ParseInt(value, 10, 64) // The value is canonical.
	switch key {
	case "replicates":
		r.Replicates = number
	case "average_from":
		r.AverageFrom = number
	case "plot_y":
		for name := range strings.SplitSeq(value, ",") {
			r.figure.Y = append(r.figure.Y, textfile.Trim(name))
		}
	case "plot_x":
		r.figure.X = value
	case "plot_by":
		r.figure.By = textfile.Name(value)
	case "plot_log":
		r.figure.LogX, r.figure.LogY = strings.Contains(value, "x"), strings.Contains(value, "y")
	}
}

func (r *reader) addKey(p sim.Param, s config.Setting) {
	key, items := Key{Name: s.Key, Swept: s.Items != nil}, s.Items
	numeric := p.Type == sim.IntParam || p.Type == sim.FloatParam
	freeText := p.Type == sim.StringParam && p.Choices == nil && r.Design == ""
	if !freeText && slices.ContainsFunc(append([]string{s.Value}, items...), func(text string) bool { return design.IsRange(text, numeric) }) {
		r.addRange(key, p, s)
		return
	}
	if !key.Swept {
		items = []string{s.Value}
	}
	seen := map[string]bool{}
	for _, s.Value = range items {
		if value, ok := r.addValue(&key, p, s); ok && seen[value] {
			r.faultAt(s, "the list has %.40q twice", value)
		} else if ok {
			seen[value] = true
		}
	}
	if len(key.Values) > 0 {
		r.Keys = append(r.Keys, key)
	}
}

// addValue gives a key one more value, with the file that it may name.
func (r *reader) addValue(key *Key, p sim.Param, s config.Setting) (value string, ok bool) {
	if value, ok = r.parse(p, s); !ok {
		return "", false
	}
	if p.Type == sim.TextParam || p.Type == sim.TableParam {
		var file sim.File
		if value = s.Value; value != "" {
			var err error
			if file, err = r.files.Read(p, s); err != nil {
				r.faults = append(r.faults, err)
				return "", false
			}
		}
		key.Files = append(key.Files, storedFile(file))
	}
	key.Values = append(key.Values, value)
	return value, true
}

func (r *reader) addOwn() {
	for _, own := range r.Options.Own {
		s := config.Setting{Key: own.Name, Source: "params"}
		key := Key{Name: own.Name, Values: own.Values, Swept: own.Listed, Own: true}
		p, _ := r.param(own.Name)
		isRange := func(value string) bool { return design.IsRange(key.shown(value), false) }
		switch {
		case own.Values == nil && !own.Listed:
		case r.key(own.Name) != nil || p.Seed || own.Name == "steps" || r.reserves(own.Name):
			r.faultAt(s, "the study has a key or a column of that name; give the parameter another")
		case len(own.Values) == 0:
			r.faultAt(s, "the list is empty")
		case slices.ContainsFunc(own.Values, isRange), r.Design != "" && !own.Listed && design.IsRange(key.shown(own.Values[0]), true):
			p = sim.Param{Key: own.Name, Type: sim.FloatParam}
			if s.Value = key.shown(own.Values[0]); own.Whole {
				p.Type = sim.IntParam
			}
			r.addRange(key, p, s)
		case len(slices.Compact(slices.Sorted(slices.Values(own.Values)))) < len(own.Values):
			r.faultAt(s, "the list has a value twice; to run given points, make them a table and name it as the design")
		default:
			r.Keys = append(r.Keys, key)
		}
	}
}

func (r *reader) addSeeds(desc sim.Description) {
	further := int64(0)
	for _, p := range desc.Params {
		if !p.Seed || p.Type != sim.IntParam {
			continue
		}
		seed := Seed{Name: p.Key}
		if p.Key != "seed" {
			further++
			seed.First = further * seedGap
		}
		key := r.key(p.Key)
		if key != nil && key.Swept {
			if r.Replicates > 1 {
				r.fault(p.Key, "replicates vary the seeds; list seeds or set replicates, not both")
			}
			continue
		}
		if key != nil {
			seed.First, _ = strconv.ParseInt(key.Values[0], 10, 64) // The value is canonical.
		}
		if _, err := p.Parse(strconv.FormatInt(seed.First+r.Replicates-1, 10)); err != nil {
			r.locate(err, " (in the last replicate)", r.at)
		}
		if p.Key != "seed" {
			r.Seeds = append(r.Seeds, seed)
			continue
		}
		if r.Seeds = slices.Insert(r.Seeds, 0, seed); r.Design == latinDesign || r.Design == sobolDesign {
			r.DesignSeed = seed.First
		}
	}
}

func (r *reader) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); len(r.Warnings) < maxWarnings && !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}
