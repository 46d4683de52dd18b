package radio

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/internal/kit/obstacles"
)

// blocks reports whether an obstacle is on a separate link.
func (r *Radio) blocks(s *Slot, a, b int32) bool {
	if r.Obstacles == nil {
		return false
	}
	from := s.Position[min(a, b)] // From the lower ID, so that rounding cannot block one direction alone.
	return r.Obstacles.Blocks(from, r.Box.Offset(from, s.Position[max(a, b)]))
}

// shadows knows which of the sending index's listed pairs obstacles block. Agents move little in a step, so most
// pairs stay clear, or blocked, for as long as the lists last. Only those near an edge are tested in each step.
type shadows struct {
	r       *Radio
	index   *neighbors.Index
	account neighbors.Account
	// They hold for the lists of that build, while every point is within pad of its anchor.
	valid   bool
	build   int64
	pad     float64
	reach   float64      // the longest pair that can come into range meanwhile
	anchors []dmath.Vec3 // by place
	strayed atomic.Bool
	tasks   []shade

	checkTask, foreseeTask, settleTask func(task, worker int)
}

// A shade is the shadows on one task's list.
type shade struct {
	// sights are the pairs that may be blocked, by one shape each, and unknown those that any may block.
	sights, unknown []kernel.Sight
	blocked         []uint64 // a bit for each pair
}

// update follows an Update of the index. Where the shadows are then not valid, every pair must be tested.
func (s *shadows) update(r *Radio) {
	index := r.sending
	if r.Obstacles == nil || index.Builds() == 0 {
		return
	}
	if s.r == nil {
		s.r, s.index, s.account.Room, s.tasks = r, index, r.Room, make([]shade, index.Tasks())
		s.checkTask, s.foreseeTask, s.settleTask = s.check, s.foresee, s.settle
	}
	points, _ := index.Sorted()
	if s.strayed.Store(!s.valid || s.build != index.Builds()); !s.strayed.Load() {
		r.team.Parallel(parallel.Tasks(len(points), agentsPerTask), s.checkTask)
	}
	if s.strayed.Load() {
		if s.renew(points); !s.valid {
			return
		}
	}
	r.team.Parallel(index.Tasks(), s.settleTask)
}

func (s *shadows) renew(points []kernel.Point) {
	s.build, s.pad = s.index.Builds(), s.index.Leeway()
	s.reach = float64((math.Sqrt(s.index.Limit())+s.pad+s.pad)*1.0001) + 1e-100
	if neighbors.Grow(&s.account, &s.anchors, len(points)) {
		s.anchors = s.anchors[:len(points)]
		for place := range points {
			s.anchors[place] = points[place].Vec3
		}
		s.r.Obstacles.ExpectFans(s.reach, s.pad)
		s.r.team.Parallel(s.index.Tasks(), s.foreseeTask)
	}
	if s.valid = s.account.Refusal() == nil; !s.valid { // They only save time.
		s.drop()
	}
}

func (s *shadows) drop() {
	clear(s.tasks)
	s.anchors, s.valid = nil, false
	s.account.Settle(0)
}

func (s *shadows) check(task, _ int) {
	points, _ := s.index.Sorted()
	lo, hi := parallel.Span(task, agentsPerTask, len(points))
	points, anchors, most := points[lo:hi], s.anchors[lo:hi], float64(s.pad*s.pad)
	for i := range points {
		if h := points[i].Sub(anchors[i]); h.Dot(h) > most {
			if h = s.r.Box.Offset(anchors[i], points[i].Vec3); h.Dot(h) > most {
				s.strayed.Store(true)
				return
			}
		}
	}
}

var fans = sync.Pool{New: func() any { return new(obstacles.Fan) }}

// foresee sorts a task's pairs into the clear, the blocked, and those that each step must settle.
func (s *shadows) foresee(task, _ int) {
	a, b := s.index.List(task)
	t, fan := &s.tasks[task], fans.Get().(*obstacles.Fan)
	defer fans.Put(fan)
	words := (len(a) + kernel.BatchSize) / 64
	if !neighbors.Grow(&s.account, &t.blocked, words) {
		return
	}
	t.sights, t.unknown, t.blocked = t.sights[:0], t.unknown[:0], t.blocked[:words]
	clear(t.blocked)
	for lo, hi := 0, 0; lo < len(a); lo = hi {
		for hi < len(a) && a[hi] == a[lo] {
			hi++
		}
		from := s.anchors[a[lo]]
		if !s.r.Obstacles.Open(fan, from, s.reach, s.pad) {
			continue
		}
		for _, other := range b[lo:hi] {
			way := s.anchors[other].Sub(from)
			if !(way.Dot(way) <= s.reach*s.reach) {
				if way = s.r.Box.Offset(from, s.anchors[other]); !(way.Dot(way) <= s.reach*s.reach) {
					way = dmath.Vec3{} // It stays out of range.
				}
			}
			fan.Add(way)
		}
		for _, shadow := range fan.Foresee() {
			pair, list := int32(lo)+shadow.Way, &t.sights
			switch shadow.Forecast {
			case obstacles.Blocked:
				t.block(pair)
				continue
			case obstacles.Unknown:
				list = &t.unknown
			}
			if !neighbors.Grow(&s.account, list, len(*list)+1) {
				return
			}
			*list = append(*list, kernel.Sight{A: a[pair], B: b[pair], Solid: int32(shadow.Forecast), Pair: pair})
		}
	}
}

func (t *shade) block(pair int32) { t.blocked[pair>>6] |= 1 << (pair & 63) }

// settle tests the pairs whose fate was left open, where the points are now.
func (s *shadows) settle(task, _ int) {
	t, walls := &s.tasks[task], s.r.Obstacles
	points, _ := s.index.Sorted()
	for _, list := range [...][]kernel.Sight{t.sights, t.unknown} {
		for _, sight := range list {
			t.blocked[sight.Pair>>6] &^= 1 << (sight.Pair & 63)
		}
	}
	test := func(sight kernel.Sight) {
		from, to := &points[sight.A], &points[sight.B]
		if from.ID > to.ID { // As in blocks.
			from, to = to, from
		}
		offset := s.r.Box.Offset(from.Vec3, to.Vec3)
		if offset.Dot(offset) <= s.index.Limit() && walls.BlocksGiven(obstacles.Forecast(sight.Solid), from.Vec3, offset) {
			t.block(sight.Pair)
		}
	}
	for sights := t.sights; len(sights) > 0; sights = sights[min(len(sights), 64):] {
		hit, open := walls.Graze(points, sights[:min(len(sights), 64)], s.reach)
		for ; hit != 0; hit &= hit - 1 {
			t.block(sights[bits.TrailingZeros64(hit)].Pair)
		}
		for ; open != 0; open &= open - 1 {
			test(sights[bits.TrailingZeros64(open)])
		}
	}
	for _, sight := range t.unknown {
		test(sight)
	}
}

// blockedPairs marks the blocked pairs in range, in that batch of a task of the sending index, and notes them for their receivers.
func (r *Radio) blockedPairs(w *worker, task, batch int, pairs *kernel.Batch) kernel.Mask {
	blocked := pairs.Mask
	if r.shadows.valid {
		for k, word := range r.shadows.tasks[task].blocked[batch*len(blocked):][:len(blocked)] {
			blocked[k] &= word
		}
	} else {
		for i := range pairs.Mask.All() {
			blocked.ClearIf(i, !r.blocks(r.slot, pairs.A[i], pairs.B[i]))
		}
	}
	if neighbors.Grow(&r.cuts.account, &w.cuts, len(w.cuts)+blocked.Count()) {
		for i := range blocked.All() {
			w.cuts = append(w.cuts, cut{pairs.A[i], pairs.B[i]})
		}
	}
	return blocked
}
