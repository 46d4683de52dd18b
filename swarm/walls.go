package swarm

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/obstacles"
	"github.com/retick/retick/sim"
)

// maxObstacles keeps the grid's counts within 32 bits.
const maxObstacles = 10_000_000

// walls is a scene's obstacles, with what the engine caches about them.
type walls struct {
	*obstacles.Set
	// open holds, for each agent, a ball in which it touches nothing. Most steps stay inside it, and
	// so need no search. It is true wherever the agent goes, as long as no radius grows.
	open       []ball
	openRadius float64
	// plan is an occupancy map as it is drawn.
	plan    []sim.Color
	ignored int // the first line with a size that its shape does not have, or 0
}

type ball struct {
	center  dmath.Vec3
	radius2 float64
}

func (b *ball) holds(p dmath.Vec3) bool {
	p = p.Sub(b.center)
	return p.Dot(p) < b.radius2
}

var boundaries = map[string]obstacles.Boundary{
	"open": obstacles.Open, "periodic": obstacles.Periodic, "reflect": obstacles.Reflect, "teleport": obstacles.Teleport,
}

// buildWalls reads the key obstacles. It leaves e.walls nil if there are none.
func (e *engine) buildWalls() error {
	f, w := tableFile{File: e.p.Obstacles, key: "obstacles"}, new(walls)
	read := w.readShapes
	if f.Pixels != nil {
		read = e.traceMap
	}
	shapes, err := read(&f)
	if err != nil || len(shapes) == 0 {
		return err
	}
	for i := 0; i < len(shapes) && e.p.Dims == 2; i++ { // A flat world has each shape's plan.
		s := &shapes[i]
		if s.Center.Z, s.Half.Z = 0, math.Inf(1); s.Form == obstacles.Sphere {
			s.Form = obstacles.Cylinder
		}
	}
	w.Set, w.open = obstacles.New(shapes, obstacles.World{Half: e.p.Bound, Boundary: boundaries[e.p.Boundary]}), make([]ball, e.n)
	e.walls = w
	e.fitWalls()
	return nil
}

// fitWalls readies the obstacles for the present radii.
func (e *engine) fitWalls() {
	if w := e.walls; w != nil {
		w.Expect(e.radius, max(e.reach, e.sight))
		if e.radius != w.openRadius {
			w.openRadius = e.radius
			clear(w.open)
		}
	}
}

func isDark(c sim.Color) bool { return c.A >= 128 && 299*int(c.R)+587*int(c.G)+114*int(c.B) < 128*1000 }

func (e *engine) traceMap(f *tableFile) ([]obstacles.Shape, error) {
	if f.Width < 1 || f.Height < 1 || len(f.Pixels)/f.Width != f.Height {
		return nil, f.refuse("its pixels do not fill %d by %d", f.Width, f.Height)
	}
	dark := func(x, y int) bool { return isDark(f.Pixels[y*f.Width+x]) }
	boxes := 0
	obstacles.Trace(f.Width, f.Height, dark, e.p.ObstacleScale, func(obstacles.Shape) { boxes++ })
	if boxes > maxObstacles {
		return nil, f.refuse("its dark pixels make %d boxes, and the most is %d; use a coarser map", boxes, maxObstacles)
	}
	if err := e.room("obstacles")(int64(boxes) * obstacles.BytesPerShape); err != nil {
		return nil, err
	}
	shapes := make([]obstacles.Shape, 0, boxes)
	obstacles.Trace(f.Width, f.Height, dark, e.p.ObstacleScale, func(s obstacles.Shape) { shapes = append(shapes, s) })
	return shapes, nil
}

// formNames is in the order of [obstacles.Form].
var formNames = []string{"box", "cylinder", "sphere"}

func (w *walls) readShapes(f *tableFile) ([]obstacles.Shape, error) {
	names := f.texts("shape")
	switch n := len(f.Lines); {
	case n == 0:
		return nil, nil
	case n > maxObstacles:
		return nil, f.refuse("it has %d rows; the most is %d", n, maxObstacles)
	case names == nil || f.column("x") == nil || f.column("y") == nil:
		return nil, f.refuse("it needs the columns shape, x and y")
	case f.ragged():
		return nil, f.err()
	}
	shapes := make([]obstacles.Shape, len(names))
	for row, name := range names {
		form := slices.Index(formNames, strings.ToLower(strings.TrimSpace(name)))
		if form < 0 {
			f.fail(row, "column shape: %.40q is not one of box, cylinder, sphere%s", name, suggest.Hint(name, formNames))
			continue
		}
		shapes[row] = w.readShape(f, row, obstacles.Form(form))
	}
	return shapes, f.err()
}

func (w *walls) readShape(f *tableFile, row int, form obstacles.Form) obstacles.Shape {
	needed, endless := math.NaN(), math.Inf(1)
	cell := func(column string, otherwise, least float64) float64 {
		v := f.column(column).at(row, otherwise)
		switch {
		case math.IsNaN(v):
			f.fail(row, "column %s: a %s needs it", column, formNames[form])
		case v == otherwise:
		case v == 0 && least > 0 && otherwise == endless:
			f.fail(row, "column %s: 0 is no height; leave the cell empty for a shape that is endlessly tall", column)
		case v < least || v > 1e15:
			f.fail(row, "column %s: %g is not from %g to 1e+15", column, v, least)
		}
		return v
	}
	const thinnest = 1e-12
	s := obstacles.Shape{
		Form: form, LossDB: cell("loss_db", endless, 0),
		Center: dmath.Vec3{X: cell("x", needed, -1e15), Y: cell("y", needed, -1e15), Z: cell("z", 0, -1e15)},
	}
	var unused []string
	switch form {
	case obstacles.Box:
		s.Half = dmath.Vec3{X: cell("size_x", needed, thinnest), Y: cell("size_y", needed, thinnest), Z: cell("size_z", endless, thinnest)}.Scale(0.5)
		unused = []string{"radius"}
	case obstacles.Cylinder:
		radius := cell("radius", needed, thinnest)
		s.Half, unused = dmath.Vec3{X: radius, Y: radius, Z: cell("size_z", endless, thinnest) / 2}, []string{"size_x", "size_y"}
	case obstacles.Sphere:
		radius := cell("radius", needed, thinnest)
		s.Half, unused = dmath.Vec3{X: radius, Y: radius, Z: radius}, []string{"size_x", "size_y", "size_z"}
	}
	if w.ignored == 0 && slices.ContainsFunc(unused, func(column string) bool { return f.column(column).at(row, 0) != 0 }) {
		w.ignored = f.Lines[row]
	}
	return s
}

// inWall reports whether a point lies inside an obstacle.
func (e *engine) inWall(p dmath.Vec3) bool { return e.walls != nil && e.walls.Holds(p) }

// sweep takes the agents from lo on along the way from where they were to where integration put
// them, and bounces them off what lies between.
func (e *engine) sweep(lo int, from []dmath.Vec3) {
	to, open := e.Position[lo:lo+len(from)], e.walls.open[lo:lo+len(from)]
	for first := 0; first < len(from); first += 64 {
		// A pass without branches finds those that need a search, since no CPU can guess which they are.
		var leaving uint64
		for i := first; i < min(first+64, len(from)); i++ {
			b := &open[i]
			leaving |= uint64(kernel.OneIf(b.holds(to[i]))&kernel.OneIf(b.holds(from[i]))^1) << (i & 63)
		}
		for ; leaving != 0; leaving &= leaving - 1 {
			i := first + bits.TrailingZeros64(leaving)
			e.travel(lo+i, from[i], to[i])
		}
	}
}

// travel moves an agent in a straight line, as far as obstacles let it. What is not finite is left for the caller to find.
func (e *engine) travel(agent int, from, to dmath.Vec3) {
	if e.Position[agent] = to; !finite(to) || !finite(e.Velocity[agent]) {
		return
	}
	// A ball that lies ahead of the agent lasts nearly twice as long as one around it.
	open, way, center := &e.walls.open[agent], to.Sub(from), to
	if ahead2, length2 := dmath.Mul(0.5, open.radius2), way.Dot(way); ahead2 > length2 && length2 > 1e-100 {
		center = from.Add(way.Scale(math.Sqrt(ahead2 / length2)))
	}
	free := e.walls.Free(center, e.radius)
	if *open = (ball{center, dmath.Mul(free, free)}); open.holds(to) && open.holds(from) {
		return
	}
	body := obstacles.Body{Position: from, Velocity: e.Velocity[agent], Radius: e.kind(agent).radius, Restitution: e.p.CollisionRestitution}
	e.walls.Move(&body, to)
	e.Position[agent], e.Velocity[agent] = body.Position, body.Velocity
}
