// Package sweep runs parameter studies.
//
// A [Study] numbers its runs, and a run's result depends on nothing but the study and that number.
// Whoever makes a result appends it to a journal in the study's [Folder], and the tables are written
// from the journals, in order of run. So they are the same however the runs were spread or interrupted.
//
// A run is a row of the design, if there is one, a value from each list, and a replicate. The first
// varies slowest and the last fastest. A point is all the replicates of the rest.
package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/sweep/design"
	"github.com/retick/retick/internal/sweep/report"
	"github.com/retick/retick/sim"
)

const (
	// A study that is only lists keeps the first format, which every release reads.
	firstFormat, latestFormat = 1, 2

	maxRuns       = 10_000_000
	maxReplicates = 1_000_000
	// maxSampledPoints bounds a design's rows times the combinations of the lists.
	maxSampledPoints = 1_000_000
)

// The designs.
const (
	latinDesign = "lhs"
	sobolDesign = "sobol"
	tableDesign = "table"
)

var errDamaged = errors.New("the study's description is damaged")

// Study is a checked sweep file. As JSON it holds all that decides the results, input files included.
type Study struct {
	Format   int    `json:"format"`
	Model    string `json:"model"`
	Revision int    `json:"revision"`
	// Keys holds the model's keys and steps, in the file's order, and then the driver's.
	Keys []Key `json:"keys"`
	// Seeds holds the seeds of replicate 0, but for any that is swept. Replicate r adds r to each.
	Seeds      []Seed `json:"seeds"`
	Replicates int64  `json:"replicates"`
	// AverageFrom is the first step of the averages, or -1 for none.
	AverageFrom int64 `json:"average_from"`
	// Driven marks a study whose runs a caller's function steps.
	Driven bool `json:"driven"`

	// Design is empty where there are only lists. A table has a row for each of its Samples.
	Design     string `json:"design,omitempty"`
	Samples    int64  `json:"samples,omitempty"`
	DesignSeed int64  `json:"design_seed,omitempty"`
	// Series names the metrics that are kept at every SeriesEvery steps.
	Series      []string `json:"series,omitempty"`
	SeriesEvery int64    `json:"series_every,omitempty"`
	Target      *target  `json:"target,omitempty"`
	// Earlier holds the smaller studies that this one extends, whose runs its folder holds too.
	Earlier []shape `json:"earlier,omitempty"`

	// Warnings holds what the model said of the configs.
	Warnings []string `json:"-"`
	// MaxMemory bounds all the runs under way together. Zero is no bound.
	MaxMemory int64 `json:"-"`

	model      sim.Model
	figure     report.Figure
	worldBytes int64
	// measures names the columns that come from the model, as far as the worlds made to check the study show.
	measures []string
}

// Seed is a key that replicates vary.
type Seed struct {
	Name  string `json:"name"`
	First int64  `json:"first"`
}

// Finder returns the model of a name.
type Finder func(name string) (sim.Model, error)

// Decode reads a study from its JSON, and refuses one that this build's model would not reproduce.
func Decode(data []byte, find Finder) (*Study, error) {
	s, err := decode(data)
	if err != nil {
		return nil, err
	}
	if s.model, err = find(s.Model); err != nil {
		return nil, err
	}
	if now := s.model.Describe().Revision; now != s.Revision {
		return nil, fmt.Errorf("the study ran revision %d of %s, and this build has revision %d", s.Revision, s.Model, now)
	}
	s.prepare()
	return s, nil
}

func decode(data []byte) (*Study, error) {
	s := new(Study)
	err := json.Unmarshal(data, s)
	switch {
	case s.Format > latestFormat:
		return nil, fmt.Errorf("the study has format %d, which needs a newer Retick", s.Format)
	case err != nil:
		return nil, fmt.Errorf("%w: %v", errDamaged, err) //nolint:errorlint // The cause is only for people.
	case !s.isSound():
		return nil, errDamaged
	}
	return s, nil
}

func (s *Study) isSound() bool {
	ranged := s.Design == latinDesign || s.Design == sobolDesign && len(s.sampledKeys()) <= design.MaxSobolKeys
	unsound := func(k Key) bool {
		if k.Range != nil {
			return !ranged || k.Files != nil
		}
		return len(k.Values) == 0 || k.Files != nil && len(k.Files) != len(k.Values) ||
			k.Rows != nil && (s.Design != tableDesign || int64(len(k.Rows)) != s.Samples || slices.Min(k.Rows) < 0 || slices.Max(k.Rows) >= len(k.Values))
	}
	return s.Format >= firstFormat && s.Replicates >= 1 && s.Replicates <= maxReplicates &&
		(s.Design == "" || s.Samples >= 1 && s.Samples <= maxSampledPoints) && (s.Series == nil || s.SeriesEvery >= 1) &&
		(s.Target == nil || s.Target.isSound()) && !slices.ContainsFunc(s.Keys, unsound) && s.Runs() <= maxRuns
}

// prepare works out what the JSON leaves implied.
func (s *Study) prepare() {
	stride := s.Replicates
	for i := range slices.Backward(s.Keys) {
		k := &s.Keys[i]
		if k.kind, k.stride = k.columnType(s.model.Describe()), stride; k.listed() {
			stride *= int64(len(k.Values))
		}
	}
	sampled := s.sampledKeys()
	for i, k := range sampled {
		switch k.stride = stride; s.Design {
		case latinDesign:
			k.column = design.Latin(s.DesignSeed, k.Name, s.Samples)
		case sobolDesign:
			k.column = design.Saltelli(s.DesignSeed, i, len(sampled))
		}
	}
	if s.Target != nil {
		s.Target.prepare()
	}
}

func (s *Study) keysWhere(holds func(*Key) bool) (keys []*Key) {
	for i := range s.Keys {
		if holds(&s.Keys[i]) {
			keys = append(keys, &s.Keys[i])
		}
	}
	return keys
}

func (s *Study) sampledKeys() []*Key { return s.keysWhere((*Key).sampled) }
func (s *Study) sweptKeys() []*Key   { return s.keysWhere(func(k *Key) bool { return k.Swept }) }

// key returns nil if the study has none of that name.
func (s *Study) key(name string) *Key {
	if i := slices.IndexFunc(s.Keys, func(k Key) bool { return k.Name == name }); i >= 0 {
		return &s.Keys[i]
	}
	return nil
}

// SimModel returns the model that the study runs.
func (s *Study) SimModel() sim.Model { return s.model }

// designRows is 1 without a design.
func (s *Study) designRows() int64 {
	if s.Design == sobolDesign {
		return s.Samples * design.BlockRows(len(s.sampledKeys()))
	}
	return max(s.Samples, 1)
}

// combinations returns the number of ways to take a value from each list, or a number above the limit of runs.
func (s *Study) combinations() int64 {
	n := int64(1)
	for i := range s.Keys {
		if k := &s.Keys[i]; k.listed() {
			n = min(n*int64(len(k.Values)), maxRuns+1)
		}
	}
	return n
}

// Runs returns the number of runs, or a number above the limit.
func (s *Study) Runs() int64 {
	return min(min(s.designRows()*s.combinations(), maxRuns+1)*s.Replicates, maxRuns+1)
}

// Config returns the config of a run, for one worker.
func (s *Study) Config(run int64) sim.Config {
	c := s.unseeded(run)
	for _, seed := range s.Seeds {
		c.Values[seed.Name] = strconv.FormatInt(seed.First+run%s.Replicates, 10)
	}
	return c
}

func (s *Study) unseeded(run int64) sim.Config {
	c := sim.Config{Values: make(map[string]string, len(s.Keys)+len(s.Seeds)), Workers: 1, MaxMemory: s.MaxMemory}
	for i := range s.Keys {
		switch k := &s.Keys[i]; {
		case k.Own:
		case k.Name == "steps":
			c.Steps, _ = strconv.ParseInt(k.value(run), 10, 64) // The value is canonical.
		default:
			if c.Values[k.Name] = k.value(run); k.Files != nil && c.Values[k.Name] != "" {
				if c.Files == nil {
					c.Files = map[string]sim.File{}
				}
				c.Files[k.Name] = sim.File(k.Files[k.choice(run)])
			}
		}
	}
	return c
}

// OwnValues returns the driver's parameters in a run, each as JSON.
func (s *Study) OwnValues(run int64) map[string]string {
	values := map[string]string{}
	for _, k := range s.keysWhere(func(k *Key) bool { return k.Own }) {
		values[k.Name] = k.value(run)
	}
	return values
}

// describe words a run's values of those keys.
func describe(keys []*Key, run int64) string {
	var words []string
	for _, k := range keys {
		words = append(words, k.Name+" "+k.shown(k.value(run)))
	}
	return strings.Join(words, ", ")
}
