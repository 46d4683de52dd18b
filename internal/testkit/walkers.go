package testkit

import (
	"errors"

	"github.com/retick/retick/sim"
)

type params struct {
	Walkers int      `default:"6" min:"0" max:"10000"`
	Drift   int      `default:"1" live:"true"`
	Births  float64  `default:"0.2" min:"0" max:"1" live:"true"`
	Notes   sim.File `help:"its length is added to each walker's start"`
}

type walker struct {
	X    int64
	Path []int8
}

type world struct {
	Walkers sim.Table[walker]
	Echoes  sim.Ring[[]int64] // positions in flight
}

type context = sim.Context[params]

// Model has walkers that are born and die, and that are pushed by where the others were three steps ago.
// The input "poke" is refused if its walker is gone, and "fail" spoils the world: with 1 by a panic.
var Model = sim.Define(sim.Definition[params, world]{
	Name: "walkers",
	Inputs: []sim.InputKind{
		{Name: "poke", Args: []string{"id", "by"}},
		{Name: "fail", Args: []string{"panic"}},
		{Name: "actions", Args: []string{"push"}, PerAgent: true},
	},
	Memory: func(c *context) (int64, []string) { return int64(c.Params.Walkers) * 100, []string{"walkers"} },
	Init: func(c *context, s *world) error {
		s.Echoes = sim.NewRing[[]int64](3)
		for i := range c.Params.Walkers {
			s.Walkers.Add(walker{X: int64(100*i + len(c.Params.Notes.Text))})
		}
		return nil
	},
	Step: step,
	Metrics: func(_ *context, s *world, m *sim.Metrics) {
		m.Count("walkers", int64(s.Walkers.Len()))
	},
})

func step(c *context, s *world) error {
	for _, in := range c.Inputs {
		if in.Kind == "poke" && s.Walkers.Get(int64(in.Args[0])) == nil {
			return sim.Refuse("there is no walker %v", in.Args[0])
		}
	}
	move(c, s)
	for _, in := range c.Inputs {
		switch in.Kind {
		case "poke":
			s.Walkers.Get(int64(in.Args[0])).X += int64(in.Args[1])
		case "actions":
			for i, push := range in.Args[:min(len(in.Args), s.Walkers.Len())] {
				_, w := s.Walkers.At(i)
				w.X += int64(push)
			}
		case "fail":
			if in.Args[0] == 1 {
				panic("asked to")
			}
			return errors.New("asked to fail")
		}
	}
	if draws := c.Rand("births", 0); draws.Chance(c.Params.Births) && s.Walkers.Len() > 1 {
		gone, _ := s.Walkers.At(1 + draws.IntN(s.Walkers.Len()-1)) // Walker 0 lives for ever.
		s.Walkers.RemoveIf(func(id int64, _ *walker) bool { return id == gone })
		s.Walkers.Add(walker{})
	}
	return nil
}

func move(c *context, s *world) {
	var echo int64
	if old := s.Echoes.Back(2); old != nil {
		for _, x := range *old {
			echo += x
		}
	}
	sent := s.Echoes.Push()
	*sent = (*sent)[:0]
	for id, w := range s.Walkers.All() {
		by := int64(c.Rand("walk", id).IntN(5)-2+c.Params.Drift) + echo%2
		w.X += by
		w.Path = append(w.Path[:len(w.Path)%4], int8(by))
		*sent = append(*sent, w.X)
	}
}
