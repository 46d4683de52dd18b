package swarm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/radio"
	"github.com/retick/retick/sim"
)

// spawn makes state 0.
func (e *engine) spawn() error {
	p, file := e.p, initFile{File: e.p.InitFile}
	if file.Name != "" {
		if err := file.check(p); err != nil {
			return err
		}
	}
	e.hasValue = e.hasValue || file.column("value") != nil
	e.Position, e.Velocity = kernel.Make[dmath.Vec3](e.n, e.n), kernel.Make[dmath.Vec3](e.n, e.n)
	e.Energy, e.Faulty, e.Message = make([]float64, e.n), make([]bool, e.n), make([]float64, e.n*e.messageSize)
	if e.hasValue {
		e.Value = make([]float64, e.n)
	}
	e.RNG.Seed(uint32(*e.seed))
	e.nextKey()
	positions, headings, values := e.key.For("position"), e.key.For("heading"), e.key.For("value")
	spread := p.spread(e.config)
	for i := range e.n {
		r := positions.At(int64(i)).Stream()
		e.Position[i] = flatten(dmath.Vec3{X: r.Range(-spread, spread), Y: r.Range(-spread, spread), Z: r.Range(-spread, spread)}, p.Dims)
		if r := headings.At(int64(i)).Stream(); p.InitSpeed > 0 && p.Dims == 2 {
			e.Velocity[i] = r.Unit2().Vec3().Scale(p.InitSpeed)
		} else if p.InitSpeed > 0 {
			e.Velocity[i] = r.Unit3().Scale(p.InitSpeed)
		}
		e.Energy[i] = 1
		if e.hasValue {
			e.Value[i] = values.At(int64(i)).Stream().Float64()
		}
	}
	if file.Name != "" {
		e.load(file)
	}
	for i := range e.n {
		e.confine(i)
	}
	e.working = radio.Working(e.Faulty)
	if err := e.choosePilot(); err != nil || e.pilot.init == nil {
		return err
	}
	return e.steer(e.pilot.init)
}

// load overwrites the spawn with what the file gives. Agents take their places in the order of its IDs.
func (e *engine) load(file initFile) {
	ids := file.column("agent_id")
	x, y, z := file.column("position_x"), file.column("position_y"), file.column("position_z")
	vx, vy, vz := file.column("velocity_x"), file.column("velocity_y"), file.column("velocity_z")
	energy, faulty, value := file.column("energy"), file.column("faulty"), file.column("value")
	for i, row := range file.order() {
		e.renumbered = e.renumbered || ids.at(row, float64(i)) != float64(i)
		e.Position[i] = dmath.Vec3{X: x.at(row, 0), Y: y.at(row, 0), Z: z.at(row, 0)}
		if vx != nil || vy != nil || vz != nil {
			e.Velocity[i] = dmath.Vec3{X: vx.at(row, 0), Y: vy.at(row, 0), Z: vz.at(row, 0)}
		}
		e.Energy[i] = energy.at(row, 1)
		e.Faulty[i] = e.Energy[i] == 0 || faulty.at(row, 0) != 0
		if value != nil {
			e.Value[i] = value.at(row, 0)
		}
	}
}

type initFile struct{ sim.File }

type cells []float64

// at returns a cell, or the default where there is no such column. Adding 0 turns a spreadsheet's -0 into 0.
func (c cells) at(row int, otherwise float64) float64 {
	if c == nil {
		return otherwise
	}
	return c[row] + 0
}

func (f initFile) column(name string) cells {
	for _, c := range f.Columns {
		if c.Name == name {
			return c.Floats
		}
	}
	return nil
}

// order returns the rows by ascending ID.
func (f initFile) order() []int {
	rows := make([]int, len(f.Lines))
	for i := range rows {
		rows[i] = i
	}
	if ids := f.column("agent_id"); ids != nil {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(ids[a], ids[b]) })
	}
	return rows
}

func (f initFile) fault(line int, format string, args ...any) error {
	return &sim.ConfigError{Key: "init_file", File: f.Name, Line: line, Cause: fmt.Sprintf(format, args...)}
}

// mostFaults keeps the report on a wholly wrong file readable.
const mostFaults = 20

func (f initFile) check(p *params) error {
	switch n := len(f.Lines); {
	case n == 0 || n > maxAgents:
		return f.fault(0, "it has %d rows; a swarm has 1 to %d agents", n, maxAgents)
	case f.column("position_x") == nil || f.column("position_y") == nil:
		return f.fault(0, "it needs the columns position_x and position_y, or x and y")
	case slices.ContainsFunc(f.Columns, func(c sim.Column) bool { return len(c.Floats) != n }):
		return f.fault(0, "its columns differ in length")
	}
	var faults []error
	for row := 0; row < len(f.Lines) && len(faults) < mostFaults; row++ {
		for _, c := range f.Columns {
			if cause := checkCell(c.Name, c.Floats[row], p); cause != "" {
				faults = append(faults, f.fault(f.Lines[row], "column %s: %g %s", c.Name, c.Floats[row], cause))
			}
		}
	}
	if ids := f.column("agent_id"); ids != nil {
		rows := f.order()
		for i := 1; i < len(rows) && len(faults) < mostFaults; i++ {
			if row, before := rows[i], rows[i-1]; ids[row] == ids[before] {
				faults = append(faults, f.fault(f.Lines[row], "column agent_id: %.0f is repeated from line %d", ids[row], f.Lines[before]))
			}
		}
	}
	return errors.Join(faults...)
}

func checkCell(column string, v float64, p *params) (cause string) {
	if v-v != 0 {
		return "is not a finite number"
	}
	switch column {
	case "agent_id":
		if v < 0 || v != math.Floor(v) {
			return "is not a whole number from 0 up"
		}
	case "energy":
		if v < 0 || v > 1 {
			return "is not from 0 to 1"
		}
	case "faulty":
		if v != 0 && v != 1 {
			return "is neither 0 nor 1"
		}
	case "position_x", "position_y", "position_z":
		if p.Boundary != "open" && math.Abs(v) > p.Bound {
			return fmt.Sprintf("is outside the box; raise bound, which is %g, or set boundary: open", p.Bound)
		}
	}
	if p.Dims == 2 && v != 0 && (column == "position_z" || column == "velocity_z") {
		return "is not 0, and dims is 2"
	}
	return ""
}
