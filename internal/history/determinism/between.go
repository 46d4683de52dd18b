package determinism

import (
	"slices"

	"github.com/retick/retick/sim"
)

func readMetrics(c *checker, w sim.World) (sim.World, error) {
	var metrics sim.Metrics
	w.Metrics(&metrics)
	if warner, ok := w.(sim.Warner); ok {
		warner.Warnings()
	}
	if c.step == 0 {
		for _, m := range metrics {
			c.names = append(c.names, m.Name)
		}
	}
	if !slices.EqualFunc(metrics, c.names, func(m sim.Metric, name string) bool { return m.Name == name }) {
		return w, &Fault{What: "the metrics are not those of step 0", Cause: "Metrics must add the same names in the same order at every step"}
	}
	return w, nil
}

func readTables(c *checker, w sim.World) (sim.World, error) {
	if tabulator, ok := w.(sim.Tabulator); ok {
		for _, table := range tablesOf(w) {
			c.rows.Reset()
			tabulator.Tabulate(table, &c.rows)
		}
	}
	return w, nil
}

// tablesOf includes "peers", which a model may offer without listing it.
func tablesOf(w sim.World) []string {
	names := sim.Tables(w)
	if !slices.Contains(names, "peers") {
		names = append(names, "peers")
	}
	return names
}

func draw(c *checker, w sim.World) (sim.World, error) {
	c.frame.Reset()
	w.Draw(&c.frame)
	if drawer, ok := w.(sim.AgentDrawer); ok && len(c.frame.Points) > 0 {
		if id := c.frame.Points[int(c.step)%len(c.frame.Points)].ID; id >= 0 {
			drawer.DrawAgent(id, &c.frame)
		}
	}
	return w, nil
}

func restoreFresh(c *checker, w sim.World) (sim.World, error) {
	c.snapshot = c.plan.Append(c.snapshot[:0], w.State())
	fresh, err := c.newWorld(1)
	if err != nil {
		return w, err
	}
	return fresh, c.restore(fresh)
}

// rewind runs a little ahead and comes back, as a seek does.
func rewind(c *checker, w sim.World) (sim.World, error) {
	c.snapshot = c.plan.Append(c.snapshot[:0], w.State())
	for step := c.step; step < min(c.step+c.step%3, c.Steps); step++ {
		if err := c.advance(w, step); err != nil {
			return w, err
		}
	}
	return w, c.restore(w)
}

func (c *checker) restore(w sim.World) error {
	if err := c.plan.Restore(w.State(), c.snapshot); err != nil {
		return err
	}
	return w.Restored()
}
