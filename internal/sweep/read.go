package sweep

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

// seedGap keeps a model's further seeds apart from its first, in every replicate.
const seedGap = maxReplicates

// ownParams describes the keys that only a sweep file has.
var ownParams = []sim.Param{
	{Key: "model", Type: sim.StringParam},
	{Key: "replicates", Type: sim.IntParam, Min: new(1.0), Max: new(float64(maxReplicates))},
	{Key: "average_from", Type: sim.IntParam, Min: new(0.0)},
	{Key: "plot_y", Type: sim.StringParam},
	{Key: "plot_x", Type: sim.StringParam},
	{Key: "plot_by", Type: sim.StringParam},
	{Key: "plot_log", Type: sim.StringParam, Choices: []string{"none", "x", "y", "xy"}},
}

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
	// Unread holds the faults of lines that gave no setting, to be reported with the rest.
	Unread error
}

// reader makes a study of a file's settings, and gathers their faults.
type reader struct {
	*Study
	name     string
	open     config.Opener
	settings map[string]config.Setting
	faults   []error
}

// Read checks a whole sweep file, every combination of its values included. Of two settings of one
// key the later wins. Faults are [*sim.ConfigError].
func Read(settings []config.Setting, o Options) (*Study, error) {
	r := &reader{name: o.Name, open: o.Open, settings: map[string]config.Setting{}, Study: &Study{
		Format: formatVersion, Replicates: 1, AverageFrom: -1, Driven: o.Driven, MaxMemory: o.MaxMemory,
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
	known := sim.Description{Params: slices.Concat(desc.Params, config.RunnerParams(), ownParams)}
	for _, key := range order {
		r.add(known, r.settings[key])
	}
	r.addSeeds(desc)
	if r.checkSize(); len(r.faults) == 0 {
		r.checkPoints()
	}
	if err := config.Join(r.faults...); err != nil {
		return nil, err
	}
	return r.Study, nil
}

// at returns the setting of a key, or the whole file's place if it is unset.
func (r *reader) at(key string) config.Setting {
	if s, ok := r.settings[key]; ok {
		return s
	}
	return config.Setting{Key: key, Source: r.name}
}

func (r *reader) fault(key, format string, args ...any) {
	r.faults = append(r.faults, r.at(key).Errorf(format, args...))
}

// locate keeps the faults in err, each with the line of its key and with a suffix.
func (r *reader) locate(err error, suffix string) {
	for _, err := range config.Split(err) {
		fault := sim.ConfigError{Cause: err.Error()}
		if known, ok := errors.AsType[*sim.ConfigError](err); ok {
			fault = *known
		}
		if fault.Cause += suffix; fault.File == "" {
			fault.File, fault.Line = r.at(fault.Key).Source, r.at(fault.Key).Line
		}
		r.faults = append(r.faults, &fault)
	}
}

func (r *reader) add(known sim.Description, s config.Setting) {
	p, err := known.Param(s.Key)
	switch {
	case err != nil:
		r.locate(err, "")
	case strings.HasPrefix(s.Key, "output_"):
		r.fault(s.Key, "a sweep writes no trajectories; remove the key, and rerun a row to get its own")
	case s.Items != nil && len(s.Items) == 0:
		r.fault(s.Key, "the list is empty")
	case !slices.ContainsFunc(ownParams, func(own sim.Param) bool { return own.Key == s.Key }):
		r.addKey(s)
	case s.Items != nil && s.Key != "plot_y":
		r.fault(s.Key, "this key cannot be swept; give one value")
	default:
		value, err := p.Parse(s.Value)
		if r.locate(err, ""); err == nil {
			r.setOwn(s.Key, value)
		}
	}
}

func (r *reader) setOwn(key, value string) {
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

func (r *reader) addKey(s config.Setting) {
	key, items := Key{Name: s.Key, Swept: s.Items != nil}, s.Items
	if !key.Swept {
		items = []string{s.Value}
	}
	seen := map[string]bool{}
	for _, item := range items {
		s.Value, s.Items = item, nil
		run, err := config.Load(r.model.Describe(), []config.Setting{s}, r.open)
		if err != nil {
			r.faults = append(r.faults, err)
			continue
		}
		value := run.Config.Values[s.Key]
		if run.HasSteps {
			value = strconv.FormatInt(run.Config.Steps, 10)
		}
		if seen[value] {
			r.fault(s.Key, "the list has %.40q twice", value)
		}
		if p, _ := r.model.Describe().Param(s.Key); p.Type == sim.TextParam || p.Type == sim.TableParam {
			key.Files = append(key.Files, run.Config.Files[s.Key])
		}
		key.Values, seen[value] = append(key.Values, value), true
	}
	if len(key.Values) > 0 {
		r.Keys = append(r.Keys, key)
	}
}

func (s *Study) key(name string) (Key, bool) {
	if i := slices.IndexFunc(s.Keys, func(k Key) bool { return k.Name == name }); i >= 0 {
		return s.Keys[i], true
	}
	return Key{}, false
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
		key, set := r.key(p.Key)
		if key.Swept {
			if r.Replicates > 1 {
				r.fault(p.Key, "replicates vary the seeds; list seeds or set replicates, not both")
			}
			continue
		}
		if set {
			seed.First, _ = strconv.ParseInt(key.Values[0], 10, 64) // The value is canonical.
		}
		if _, err := p.Parse(strconv.FormatInt(seed.First+r.Replicates-1, 10)); err != nil {
			r.locate(err, " (in the last replicate)")
		}
		if p.Key == "seed" {
			r.Seeds = slices.Insert(r.Seeds, 0, seed)
		} else {
			r.Seeds = append(r.Seeds, seed)
		}
	}
}
