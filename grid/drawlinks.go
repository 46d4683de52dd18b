package grid

import (
	"fmt"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
)

// The most links in a picture, and in the panel of a selected entity.
const maxDrawnLinks, maxListedLinks = 40_000, 100

var linkColor, selectedLinkColor = sim.Color{R: 0x8b, G: 0x94, B: 0xa8, A: 0x60}, sim.RGB(0xffffff)

func (w *world[P, C, E, G]) drawLinks(v *View[P, C, E, G], f *sim.Frame) {
	every, seen := 1+max(w.linkCount-1, 0)/maxDrawnLinks, 0
	for i := range w.nodes {
		for _, end := range w.nodes[i].out {
			if seen++; seen%every != 0 {
				continue
			}
			from, to := &w.rows[i], w.find(end.id)
			f.Lines = append(f.Lines, w.line(from, to, linkColor))
			if w.model.DrawLink != nil {
				w.model.DrawLink(v, *from, *to, end.weight, &f.Lines[len(f.Lines)-1])
			}
			last := len(f.Lines) - 1
			f.Lines = w.addLine(f.Lines[:last], f.Lines[last])
		}
	}
	if every > 1 {
		f.Legend = append(f.Legend, sim.Swatch{Label: fmt.Sprintf("1 link in %d is drawn", every)})
	}
}

// drawLinksOf marks and lists the first links of a selected entity.
func (w *world[P, C, E, G]) drawLinksOf(e *Entity[E], f *sim.Frame) {
	v := w.read()
	peers, weights := sim.Column{Name: "peer", Type: sim.IntColumn}, sim.Column{Name: "weight", Type: sim.FloatColumn}
	title := "Links"
	v.eachLinked(e.id, false, func(to *Entity[E], weight float64) bool {
		if len(peers.Ints) == maxListedLinks {
			title = fmt.Sprintf("The first %d of %d links", maxListedLinks, v.Degree(e.id))
			return false
		}
		peers.Ints, weights.Floats = append(peers.Ints, to.id), append(weights.Floats, weight)
		f.BoldLines = w.addLine(f.BoldLines, w.line(e, to, selectedLinkColor))
		return true
	})
	f.Panels = append(f.Panels, sim.Panel{Title: title, Columns: []sim.Column{peers, weights}})
}

func (p *population[E]) line(from, to *Entity[E], color sim.Color) sim.Line {
	return sim.Line{From: p.center(from).Vec3(), To: p.center(to).Vec3(), Color: color}
}

// addLine draws a link the short way, which across a wrapped edge takes two lines. A directed one gets an arrowhead.
func (p *population[E]) addLine(lines []sim.Line, l sim.Line) []sim.Line {
	if l.Color.A == 0 {
		return lines
	}
	from, to := dmath.Vec2{X: l.From.X, Y: l.From.Y}, dmath.Vec2{X: l.To.X, Y: l.To.Y}
	add := func(from, by dmath.Vec2) {
		lines = append(lines, sim.Line{From: from.Vec3(), To: from.Add(by.Scale(p.shareInside(from, by))).Vec3(), Color: l.Color})
	}
	way := p.between(from, to)
	if way == to.Sub(from) {
		lines = append(lines, l)
	} else {
		add(from, way)
		add(to, way.Scale(-1))
	}
	if tip := to.Sub(way.Scale(0.3)); p.linking == Directed && p.insideReal(tip) {
		back := way.Unit().Scale(-min(way.Len()/4, float64(max(p.width, p.height))/80))
		add(tip, rotate(back, dmath.Vec2{X: 0.9, Y: 0.45}))
		add(tip, rotate(back, dmath.Vec2{X: 0.9, Y: -0.45}))
	}
	return lines
}

// shareInside returns how much of a way from a position lies before the edge.
func (g *plane) shareInside(from, by dmath.Vec2) float64 {
	axis := func(at, by float64, size int) float64 {
		if by == 0 {
			return 1
		}
		return max(-at/by, (float64(size)-at)/by)
	}
	return min(1, axis(from.X, by.X, g.width), axis(from.Y, by.Y, g.height))
}
