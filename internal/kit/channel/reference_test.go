package channel

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/internal/kit/obstacles"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/space"
)

// A reference is docs/channel.md, written plainly over all pairs. It shares with the channel only
// the units, the draws and the power on one path, each of which is tested against theory.
type reference struct {
	Round
	levels
	path    Path
	talkers []int32
	start   map[int32]int64 // of those that got on the air
}

func (r *reference) key(purpose string, id int32) rng.Key {
	return rng.NewKey(r.Seed).For(purpose).At(r.Step).At(int64(id))
}

func (r *reference) dist2(a, b int32) float64 {
	offset := r.Box.Offset(r.Position[a], r.Position[b])
	return offset.Dot(offset)
}

func (r *reference) power(from, to int32) (power float64, blocked bool) {
	if math.Sqrt(r.dist2(from, to)) > r.Settings.InterferenceRange {
		return 0, false
	}
	return r.path.Received(r.Stations[from].Milliwatts, from, to, r.Position[from], r.Position[to])
}

func (r *reference) mw(from, to int32) float64 {
	power, _ := r.power(from, to)
	return power
}

func (r *reference) jamming(at int32) (sum float64) {
	for id, station := range r.Stations {
		if station.Role == Jams {
			sum += r.mw(int32(id), at)
		}
	}
	return sum
}

// since returns the time from a to b, forward round the step.
func since(a, b int64) int64 { return ((b-a)%ticksPerStep + ticksPerStep) % ticksPerStep }

func (r *reference) access() {
	r.start = map[int32]int64{}
	n := int64(len(r.Stations))
	for id := range int32(n) {
		if r.Stations[id].Role != Sends || uniform(r.key("send", id)) >= r.Settings.SendProb {
			continue
		}
		switch draw := r.key("access", id); r.Settings.MAC {
		case TDMA:
			for k := range r.slots {
				if (r.Step*r.slots+k)%max(n, r.slots) == int64(id) {
					r.start[id] = k * r.air
				}
			}
			if _, owns := r.start[id]; !owns {
				continue
			}
		case Slotted:
			r.start[id] = int64(float64(draw)/0x1p64*float64(r.slots)) * r.air
		default:
			r.start[id] = int64(draw >> 32)
		}
		r.talkers = append(r.talkers, id)
	}
	if r.Settings.MAC == CSMA {
		r.csma()
	}
}

func (r *reference) csma() {
	wait := func(id, try int32) int64 {
		units := uint64(r.key("backoff", id)) >> (8 * try) % []uint64{8, 16, 32, 32, 32}[try]
		return int64(units)*r.backoff + r.listen
	}
	var waiting []attempt
	for _, id := range r.talkers {
		waiting = append(waiting, attempt{time: (r.start[id] + wait(id, 0)) % ticksPerStep, id: id})
	}
	clear(r.start)
	for len(waiting) > 0 {
		slices.SortFunc(waiting, func(a, b attempt) int { return cmp.Or(cmp.Compare(a.time, b.time), int(a.id-b.id)) })
		a, busy := waiting[0], r.jamming(waiting[0].id) >= r.sense
		var ages []int64
		for other, start := range r.start {
			age, power := since(start, a.time), r.mw(other, a.id)
			if power >= r.sense && age < 2*r.air {
				ages = append(ages, age)
			}
			wouldBeHeard := since(a.time+r.turnover, start-r.turnover) < r.air && r.mw(a.id, other) >= r.sense
			busy = busy || power >= r.loud && age < r.air || wouldBeHeard
		}
		slices.Sort(ages)
		followsUntil := -2 * r.air // from now
		for _, age := range slices.Backward(ages) {
			if -age >= followsUntil {
				followsUntil = r.air - age
			}
		}
		busy = busy || followsUntil > 0
		if waiting = waiting[1:]; !busy {
			r.start[a.id] = (a.time + r.turnover) % ticksPerStep
		} else if a.try < 4 {
			waiting = append(waiting, attempt{time: a.time + wait(a.id, a.try+1), id: a.id, try: a.try + 1})
		}
	}
}

func (r *reference) overlaps(a, b int32) bool {
	_, sendsA := r.start[a]
	_, sendsB := r.start[b]
	return sendsA && sendsB && (since(r.start[a], r.start[b]) < r.air || since(r.start[b], r.start[a]) < r.air)
}

// receive returns the offers to one receiver, and the ticks in which it finds the channel busy.
func (r *reference) receive(at int32) (offers []Offer, busy int64) {
	var senders []int32
	power, jam := map[int32]float64{}, r.jamming(at)
	for id := range r.start {
		if id != at {
			senders, power[id] = append(senders, id), r.mw(id, at)
		}
	}
	slices.SortFunc(senders, func(a, b int32) int { return cmp.Or(cmp.Compare(r.start[a], r.start[b]), int(a-b)) })

	against := map[int32]float64{}
	var locks []int32
	for _, id := range senders {
		atStart, total, outshone := r.noise+jam, r.noise+jam, false
		for _, other := range senders {
			tie := r.start[other] == r.start[id]
			for _, lap := range []int64{-ticksPerStep, 0, ticksPerStep} {
				lead := r.start[id] - (r.start[other] + lap)
				overlap := r.air - max(lead, -lead)
				if other == id || overlap <= 0 {
					continue
				}
				if lead > 0 || tie && (r.slotted() || other < id) { // Outside slots, a tie goes to the lower ID.
					atStart += power[other]
				}
				if r.Settings.Threshold {
					overlap = r.air
				}
				total += power[other] * float64(overlap) / float64(r.air)
			}
			outshone = outshone || tie && r.slotted() && (power[other] > power[id] || power[other] == power[id] && other < id)
		}
		taken := slices.ContainsFunc(locks, func(other int32) bool { return r.overlaps(id, other) })
		if !outshone && !taken && !r.overlaps(id, at) && power[id] > float64(r.lock*atStart) {
			locks, against[id] = append(locks, id), total
		}
	}

	for _, id := range r.talkers {
		if id == at || r.dist2(id, at) > r.Stations[id].Limit {
			continue
		}
		mw, blocked := r.power(id, at)
		_, sent := r.start[id]
		draw, fate := r.key("decoding", at).At(int64(id)), Delivered
		switch {
		case blocked:
			fate = Blocked
		case !sent:
			fate = Access
		case r.overlaps(id, at):
			fate = Deaf
		case !(mw > float64(r.lock*r.noise) && r.decodes(mw, r.noise, draw)):
			fate = Weak
		case !(slices.Contains(locks, id) && r.decodes(mw, against[id], draw)):
			fate = Interference
		case r.Loss.Drops(id, at):
			fate = Lost
		}
		offers = append(offers, offerOf(id, fate))
	}

	if jam >= r.sense {
		return offers, ticksPerStep
	}
	var starts []int64
	for id, start := range r.start {
		if id == at || power[id] >= r.sense {
			starts = append(starts, start, start+ticksPerStep)
		}
	}
	slices.Sort(starts)
	for i := range len(starts) / 2 {
		busy += min(starts[i+1]-starts[i], r.air)
	}
	return offers, busy
}

type team struct{ *parallel.Team }

func (t team) Parallel(tasks int, task func(int, int)) { t.Run(tasks, task) }

func pick[T any](r *rng.Stream, from ...T) T { return from[r.IntN(len(from))] }

func defaults() *Settings {
	return &Settings{
		DT: 0.1, BitRate: 250e3, PathLossDB: 46.68, PathExponent: 3, NoiseDBm: -107, FadingSteps: 1,
		InterferenceRange: 260, SINRDB: 4, SendProb: 1, SenseDBm: -112,
	}
}

func randomRound(r *rng.Stream, n int, half float64) Round {
	s, box, reach := defaults(), space.Box{Half: half, Periodic: r.Chance(0.5)}, pick(r, 60.0, 130)
	s.DT, s.MAC, s.SendProb = pick(r, 0.0016, 0.003, 0.01, 0.03, 0.1), MAC(r.IntN(4)), pick(r, 1, 1, 0.3)
	s.PathExponent, s.ShadowDB, s.Rayleigh, s.FadingSteps = pick(r, 3, 3, 2.7, 0), pick(r, 0, 0, 6.0), r.Chance(0.3), pick[int64](r, 1, 5)
	s.Threshold, s.SINRDB, s.SenseDBm, s.InterferenceRange = r.Chance(0.4), pick(r, 4.0, -8), pick(r, -112.0, -95, -130), reach*pick(r, 1.0, 2)
	round := Round{Settings: s, Bits: pick(r, 400.0, 400, 40), Seed: int64(r.IntN(99)), Step: int64(r.IntN(99)), Box: box}
	round.Loss = kernel.Loss{SenderKey: 1, ReceiverKey: 2, Below: pick[uint32](r, 0, 1<<30)}
	depth, mixed, lattice := pick(r, 0, half), r.Chance(0.5), r.Chance(0.2)
	for range n {
		at := dmath.Vec3{X: r.Range(-half, half), Y: r.Range(-half, half), Z: r.Range(-depth, depth)}
		if lattice { // Equal powers, and agents in one place.
			at = dmath.Vec3{X: 20 * math.Trunc(at.X/20), Y: 20 * math.Trunc(at.Y/20)}
		}
		station := Station{Milliwatts: 1, Limit: neighbors.SquaredLimit(reach), Role: Sends}
		if mixed {
			station = Station{pick(r, 1, 0.1, 5), station.Limit * pick(r, 1, 0.3), pick(r, Sends, Sends, Sends, Sends, Listens, Off)}
		}
		if mixed && r.Chance(0.03) {
			station.Role = Jams
		}
		round.Position, round.Stations = append(round.Position, at), append(round.Stations, station)
	}
	if r.Chance(0.3) {
		world, ball := obstacles.World{Half: half, Boundary: obstacles.Reflect}, dmath.Vec3{X: 25, Y: 25, Z: 25}
		if box.Periodic {
			world.Boundary = obstacles.Periodic
		}
		round.Obstacles = obstacles.New([]obstacles.Shape{{Half: ball, LossDB: math.Inf(1)}, {Center: dmath.Vec3{X: 55}, Half: ball, LossDB: 6}}, world)
		round.Obstacles.Expect(0, reach)
	}
	return round
}

func TestTheChannelIsItsReference(t *testing.T) {
	var seen [Fates]int64
	for seed := range int64(300) {
		r := rng.NewKey(seed).Stream()
		n, half := pick(r, 1, 2, 9, 30, 45), pick(r, 90.0, 200, 500)
		if seed == 0 {
			n, half = agentsPerTask+30, 1200
		}
		round := randomRound(r, n, half)
		ref := reference{Round: round, levels: levelsOf(round.Settings, round.Bits)}
		ref.Stations, ref.path = slices.Clone(round.Stations), round.Settings.Path(round.Box, round.Obstacles, round.Seed, round.Step)
		ref.access()

		var out Outcome
		if err := New(team{parallel.NewTeam(1 + int(seed%3))}, nil).Run(&round, AllFates, &out); err != nil {
			t.Fatal(err)
		}
		var count [Fates]int64
		var busy, listeners int64
		for id := range int32(n) {
			var want []Offer
			if role := ref.Stations[id].Role; role == Sends || role == Listens {
				var ticks int64
				want, ticks = ref.receive(id)
				busy, listeners = busy+ticks, listeners+1
			}
			_, sent := ref.start[id]
			if got := slices.Sorted(slices.Values(out.To(id))); !slices.Equal(got, want) || out.OnAir[id] != sent {
				t.Fatalf("seed %d, %+v: agent %d was offered\n%o, want\n%o", seed, *round.Settings, id, got, want)
			}
			for _, offer := range want {
				count[offer.Fate()]++
				seen[offer.Fate()]++
			}
		}
		share := float64(busy) / ticksPerStep / float64(max(listeners, 1))
		if out.Count != count || out.Busy != share || out.Listeners != listeners || int(out.Talkers) != len(ref.talkers) || int(out.Sent) != len(ref.start) {
			t.Fatalf("seed %d: the totals are %v and %v busy, want %v and %v", seed, out.Count, out.Busy, count, share)
		}
	}
	for fate, n := range seen {
		if n < 100 && Fate(fate) != Bandwidth {
			t.Errorf("only %d offers were %v", n, Fate(fate))
		}
	}
}
