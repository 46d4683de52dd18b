package grid

import (
	"cmp"
	"slices"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

func (m *model[P, C, E, G]) draw(_ *sim.Context[P], w *world[P, C, E, G], f *sim.Frame) {
	v := w.read()
	f.Max = dmath.Vec3{X: float64(w.width), Y: float64(w.height)}
	if m.DrawCell != nil {
		colors := f.Raster(w.width, w.height)
		for p, c := range v.AllCells() {
			colors[w.number(p)] = m.DrawCell(v, p, c)
		}
	}
	shown := 0
	for k, kind := range m.kinds {
		if kind.Radius >= 0 {
			shown += w.kinds[k].alive
		}
	}
	f.Points = slices.Grow(f.Points, shown)
	for i := range w.rows {
		e := &w.rows[i]
		kind := &m.kinds[e.kind]
		if kind.Radius < 0 {
			continue
		}
		point := sim.Point{Pos: w.center(e).Vec3(), Radius: cmp.Or(kind.Radius, 0.5), Color: m.color(e.kind), ID: e.id}
		if w.continuous {
			point.Heading = w.places[i].Heading.Vec3()
		}
		f.Points = append(f.Points, point)
		if m.DrawEntity != nil {
			m.DrawEntity(v, *e, &f.Points[len(f.Points)-1])
		}
	}
	for k, kind := range m.Kinds {
		if kind.Radius >= 0 {
			f.Legend = append(f.Legend, sim.Swatch{Label: kind.Name, Color: m.color(Kind(k))})
		}
	}
	w.drawLinks(v, f)
	if m.Draw != nil {
		m.Draw(v, f)
	}
}

// center returns where an entity is drawn.
func (p *population[E]) center(e *Entity[E]) dmath.Vec2 {
	if p.continuous {
		return p.places[e.row].At
	}
	return middleOf(e.Pos())
}

// palette is for kinds without a colour. Readers with colour blindness can tell its entries apart.
var palette = [...]uint32{0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0xf0e442, 0xd55e00, 0x0072b2}

func (m *model[P, C, E, G]) color(kind Kind) sim.Color {
	return cmp.Or(m.kinds[kind].Color, sim.RGB(palette[int(kind)%len(palette)]))
}

func (m *model[P, C, E, G]) drawAgent(_ *sim.Context[P], w *world[P, C, E, G], id int64, f *sim.Frame) {
	e := w.find(id)
	if e != nil && m.Links != unlinked {
		w.drawLinksOf(e, f)
	}
	if e != nil && m.DrawAgent != nil {
		v := w.read()
		v.become(e)
		m.DrawAgent(v, *e, f)
	}
}
