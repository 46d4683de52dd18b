package binding

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/python/rl"
	"github.com/retick/retick/sim"
)

// environment is what a new world must know of the environment that it is for.
type environment struct {
	Worlds int64
	Task   rl.Task
}

// settings puts the defaults of a built-in task's scene behind the caller's keys.
func (env *environment) settings(model sim.Model, given []config.Setting, dir *folder) ([]config.Setting, error) {
	d := model.Describe()
	if !slices.ContainsFunc(d.Inputs, func(kind sim.InputKind) bool { return kind.Name == "actions" }) {
		return nil, sim.BadKey("model", "an environment needs a swarm, which %s is not", d.Name)
	}
	values := map[string]string{}
	for _, s := range given {
		p, _ := d.Param(s.Key)
		values[s.Key], _ = p.Parse(s.Value) // Loading reports what is wrong, with its place.
	}
	learners, _ := strconv.Atoi(values["num_agents"])
	bound, _ := strconv.ParseFloat(values["bound"], 64)
	keys, tables, err := env.Task.Scene(learners, bound)
	if err != nil || keys == nil {
		return given, cmp.Or(env.Task.Check(), err)
	}
	if _, own := values["kinds"]; !own && learners > 0 { // The scene's kinds have shared that number out.
		given = slices.DeleteFunc(given, func(s config.Setting) bool { return s.Key == "num_agents" })
	}
	dir.Tables = merged(dir.Tables, nil)
	for key, table := range tables {
		keys[key] = "<" + key + " of " + *env.Task.Reward + ">"
		dir.Tables[keys[key]] = table
	}
	maps.DeleteFunc(keys, func(key, _ string) bool { _, set := values[key]; return set })
	defaults, err := config.FromMap(keys)
	return append(defaults, given...), err
}

// worldOverhead is about the bytes of a world's config, generator and timeline.
const worldOverhead = 32 << 10

// prepare gives a config the defaults of every environment, and the world its share of the memory.
func (env *environment) prepare(model sim.Model, run *config.Run) error {
	values, d := run.Config.Values, model.Describe()
	byDefault := func(key string) string { p, _ := d.Param(key); return p.Default }
	if byDefault("fault_prob") == "0.01" { // Otherwise the model has chosen a default of its own.
		values["fault_prob"] = cmp.Or(values["fault_prob"], "0")
	}
	if reach := byDefault("comm_range"); reach == "" || reach == "0" {
		values["comm_range"] = cmp.Or(values["comm_range"], values["bound"], byDefault("bound"))
	}
	estimator, ok := model.(sim.Estimator)
	switch {
	case env.Worlds == 1 || !ok:
		return nil
	case run.Output.Path != "":
		return sim.BadKey("output_path", "many worlds cannot write one file; pass history=True, and save the episodes that you want")
	}
	need, err := estimator.EstimateMemory(run.Config)
	if most := run.Config.MaxMemory / (need + worldOverhead); err == nil && env.Worlds > most {
		return sim.BadKey("num_envs", "%d such worlds need more than %s of memory; the most is %d, unless you raise max_memory",
			env.Worlds, memory.Format(run.Config.MaxMemory), most)
	}
	return err
}

// shareOfMemory returns what each of a batch's worlds may grow to, once its arrays are set aside.
func shareOfMemory(layout *rl.Layout, sims []*simulation) (int64, error) {
	const outcomes = 3 // The caller's last one, the new one, and the one after a reset.
	worlds, limit := int64(len(sims)), sims[0].memoryLimit()
	arrays := outcomes * worlds * layout.OutcomeBytes()
	var need int64
	if estimator, ok := sims[0].timeline.Model().(sim.Estimator); ok {
		need, _ = estimator.EstimateMemory(sims[0].timeline.Config()) // That world has been made.
	}
	err := memory.Check("this environment, with its observations,", arrays+worlds*need, limit, "lower num_peers, num_agents or num_envs")
	return (limit - arrays) / worlds, err
}
