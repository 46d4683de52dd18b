package swarm

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/radio"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
)

// spawn makes state 0.
func (e *engine) spawn() error {
	p, file := e.p, &tableFile{File: e.p.InitFile, key: "init_file"}
	if p.Obstacles.Name != "" {
		if err := e.buildWalls(); err != nil {
			return err
		}
	}
	var rows []int
	if file.Name != "" {
		if rows = e.checkInitFile(file); rows == nil {
			return file.err()
		}
	}
	e.assignKinds(file, rows)
	e.hasValue = e.hasValue || file.column("value") != nil
	e.Position, e.Velocity = kernel.Make[dmath.Vec3](e.n, e.n), kernel.Make[dmath.Vec3](e.n, e.n)
	e.Energy, e.Faulty, e.Message = make([]float64, e.n), make([]bool, e.n), make([]float64, e.n*e.messageSize)
	if e.hasValue {
		e.Value = make([]float64, e.n)
	}
	e.RNG.Seed(uint32(*e.seed))
	e.nextKey()
	e.scatter()
	if file.Name != "" {
		e.load(file, rows)
	} else if err := e.leaveWalls(); err != nil {
		return err
	}
	for i := range e.n {
		if e.confine(i); e.kind(i).fixed {
			e.Velocity[i] = dmath.Vec3{}
		}
	}
	e.working = radio.Working(e.Faulty)
	e.openRadio()
	if slices.ContainsFunc(e.kinds, func(k kind) bool { return e.pilots[k.pilot].init != nil }) {
		if err := e.steer(starting); err != nil {
			return err
		}
	}
	return e.survey(0)
}

// assignKinds gives each agent the kind that the file names, or else numbers the kinds' agents one after the other.
func (e *engine) assignKinds(file *tableFile, rows []int) {
	if !e.hasKinds() {
		return
	}
	e.kindOf = make([]uint8, 0, e.n)
	if names := file.texts("kind"); e.fileNamesKinds() {
		for _, row := range rows {
			e.kindOf = append(e.kindOf, uint8(e.kindNamed(names[row])))
		}
		return
	}
	for i, k := range e.kinds {
		for range k.count {
			e.kindOf = append(e.kindOf, uint8(i))
		}
	}
}

func randomPlace(r *rng.Stream, spread float64, dims int) dmath.Vec3 {
	return flatten(dmath.Vec3{X: r.Range(-spread, spread), Y: r.Range(-spread, spread), Z: r.Range(-spread, spread)}, dims)
}

// scatter gives every agent a random place, heading and value.
func (e *engine) scatter() {
	p, spread := e.p, e.p.spread(e.config)
	positions, headings, values := e.key.For("position"), e.key.For("heading"), e.key.For("value")
	for i := range e.n {
		e.Position[i] = randomPlace(positions.At(int64(i)).Stream(), spread, p.Dims)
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
}

// mostTries is how often an agent looks for a free place. It finds one if a thousandth of the space is free.
const mostTries = 30_000

// leaveWalls draws again for each agent that touches an obstacle, so that the spawn is uniform over the free space.
func (e *engine) leaveWalls() error {
	key, spread := e.key.For("free position"), e.p.spread(e.config)
	for i := 0; i < e.n && e.walls != nil; i++ {
		draws := key.At(int64(i)).Stream()
		for try := 0; e.confine(i) && e.walls.Clearance(e.Position[i]) <= e.kind(i).radius; try++ {
			if try == mostTries {
				return sim.BadKey("obstacles", "they leave no room for agent %d within %g m of the origin; raise init_spread, or place the agents with init_file", i, spread)
			}
			e.Position[i] = randomPlace(draws, spread, e.p.Dims)
		}
	}
	return nil
}

// load overwrites the spawn with what the file gives in those rows.
func (e *engine) load(file *tableFile, rows []int) {
	ids := file.column("agent_id")
	x, y, z := file.column("position_x"), file.column("position_y"), file.column("position_z")
	vx, vy, vz := file.column("velocity_x"), file.column("velocity_y"), file.column("velocity_z")
	energy, faulty, value := file.column("energy"), file.column("faulty"), file.column("value")
	for i, row := range rows {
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

// checkInitFile returns the rows in the order of their IDs, or nil if it has noted faults.
func (e *engine) checkInitFile(f *tableFile) (rows []int) {
	x, y, z := f.column("position_x"), f.column("position_y"), f.column("position_z")
	switch n := len(f.Lines); {
	case n == 0 || n > maxAgents:
		f.fail(-1, "it has %d rows; a swarm has 1 to %d agents", n, maxAgents)
	case x == nil || y == nil:
		f.fail(-1, "it needs the columns position_x and position_y, or x and y")
	}
	if f.faults != nil || f.ragged() {
		return nil
	}
	names, hasNames := f.texts("kind"), e.fileNamesKinds()
	rows = make([]int, len(f.Lines))
	for row := 0; row < len(rows) && len(f.faults) < mostFaults; row++ {
		rows[row] = row
		before := len(f.faults)
		for _, c := range f.Columns {
			if c.Floats == nil {
				continue
			}
			if cause := checkCell(c.Name, c.Floats[row], e.p); cause != "" {
				f.fail(row, "column %s: %g %s", c.Name, c.Floats[row], cause)
			}
		}
		if at := (dmath.Vec3{X: x[row], Y: y[row], Z: z.at(row, 0)}); len(f.faults) == before && e.inWall(e.box.Wrap(at)) {
			f.fail(row, "(%g, %g, %g) is inside an obstacle", at.X, at.Y, at.Z)
		}
		if hasNames && e.kindNamed(names[row]) < 0 {
			f.fail(row, "column kind: %.40q is not in %s, which has %s%s",
				names[row], e.p.Kinds.Name, strings.Join(e.kindNames(), ", "), suggest.Hint(names[row], e.kindNames()))
		}
	}
	if ids := f.column("agent_id"); ids != nil && len(f.faults) < mostFaults {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(ids[a], ids[b]) })
		for i := 1; i < len(rows); i++ {
			if row, before := rows[i], rows[i-1]; ids[row] == ids[before] {
				f.fail(row, "column agent_id: %.0f is repeated from line %d", ids[row], f.Lines[before])
			}
		}
	}
	if f.faults != nil {
		return nil
	}
	return rows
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
