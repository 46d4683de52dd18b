package channel

import (
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/kit/kernel"
	"github.com/retick/retick/internal/kit/neighbors"
	"github.com/retick/retick/internal/kit/obstacles"
	"github.com/retick/retick/rng"
	"github.com/retick/retick/space"
)

// Path is how much of a signal gets from one agent to another in one step.
type Path struct {
	box       space.Box
	obstacles *obstacles.Set
	atOneM    float64
	falloff   *falloff // nil for the exponent 3

	shadowDB           float64
	fades              bool
	shadowKey, fadeKey rng.Key
}

// Path returns the path of one step. The obstacles may be nil.
func (s *Settings) Path(box space.Box, walls *obstacles.Set, seed, step int64) Path {
	p := Path{box: box, obstacles: walls, atOneM: Linear(-s.PathLossDB), shadowDB: s.ShadowDB, fades: s.Rayleigh}
	if s.PathExponent != 3 {
		p.falloff = falloffs.get(s.PathExponent)
	}
	if p.uneven() {
		key := rng.NewKey(seed)
		p.shadowKey, p.fadeKey = key.For("shadowing"), key.For("fading").At(step/s.FadingSteps)
	}
	return p
}

// Received returns the milliwatts that arrive of those sent, and whether an obstacle stops them all.
func (p *Path) Received(milliwatts float64, sender, receiver int32, from, to dmath.Vec3) (power float64, blocked bool) {
	offset := p.box.Offset(from, to)
	power = p.spread(float64(milliwatts*p.atOneM), offset.Dot(offset))
	if p.uneven() {
		return p.impair(power, sender, receiver, from, to)
	}
	return power, false
}

// spread returns what is left, at a squared distance, of a power at one metre.
func (p *Path) spread(power, d2 float64) float64 {
	if p.falloff != nil && d2 >= 1 {
		return float64(power * p.falloff.at(d2))
	}
	return kernel.Cubed(power, d2)
}

// uneven reports whether more than the distance matters.
func (p *Path) uneven() bool { return p.shadowDB > 0 || p.fades || p.obstacles != nil }

// impair applies obstacles, shadowing and fading, each of which is the same in both directions.
func (p *Path) impair(power float64, a, b int32, atA, atB dmath.Vec3) (left float64, blocked bool) {
	if a > b {
		a, b, atA, atB = b, a, atB, atA
	}
	pair, gainDB := int64(a)<<32|int64(b), 0.0
	if p.obstacles != nil {
		if gainDB = -p.obstacles.LossDB(atA, p.box.Offset(atA, atB)); math.IsInf(gainDB, -1) {
			return 0, true
		}
	}
	if p.shadowDB > 0 {
		gainDB += dmath.Mul(p.shadowDB, p.shadowKey.At(pair).Stream().Normal())
	}
	if gainDB != 0 {
		power = float64(power * Linear(gainDB))
	}
	if p.fades {
		power = float64(power * -dmath.Log(uniform(p.fadeKey.At(pair))))
	}
	return power, false
}

// uniform turns a key into a number between 0 and 1, and never either.
func uniform(key rng.Key) float64 { return float64((float64(int64(key>>12)) + 0.5) * 0x1p-52) }

// A falloff is d2^(-n/2) for one exponent n, to ten digits and ten times as fast as a general power.
// It looks up the float's exponent and the top of its mantissa, and covers the rest with a series.
type falloff struct {
	octave [128]float64
	part   [128]struct{ value, inverse float64 }
	series [4]float64
}

var falloffs = memo[falloff]{fill: func(f *falloff, exponent float64) {
	power, term := float64(-exponent/2), 1.0
	for i := range f.octave {
		middle := 1 + float64((float64(i)+0.5)/128)
		f.octave[i], f.part[i].value, f.part[i].inverse = dmath.Pow(math.Ldexp(1, i), power), dmath.Pow(middle, power), 1/middle
	}
	for k := range f.series {
		term = term * (power - float64(k)) / float64(k+1)
		f.series[k] = term
	}
}}

// at takes a squared distance from 1 up to 2¹²⁸.
func (f *falloff) at(d2 float64) float64 {
	bits := math.Float64bits(d2)
	part, c := &f.part[bits>>45&127], &f.series
	r := dmath.Mul(math.Float64frombits(bits&(1<<52-1)|1023<<52), part.inverse) - 1
	rest := 1 + dmath.Mul(r, c[0]+dmath.Mul(r, c[1]+dmath.Mul(r, c[2]+dmath.Mul(r, c[3]))))
	return float64(f.octave[(bits>>52-1023)&127] * part.value * rest)
}

// ticksPerStep is the length of a step. Times within it are uint32s, so that what passes the step's
// end wraps round to its start.
const ticksPerStep = 1 << 32

// levels is the settings and the size of a bundle, in the units that a step works in.
type levels struct {
	of   Settings
	bits float64

	felt                     float64 // the squared interference range
	noise, sense, lock, need float64
	loud                     float64 // what makes the channel busy even for one that missed its start
	slope                    float64 // how much of an interferer counts for each tick of overlap
	curve                    *curve

	slots                          int64
	air, backoff, listen, turnover int64
}

func levelsOf(s *Settings, bits float64) levels {
	ticks := func(bits float64) int64 { return max(int64(s.Airtime(bits)/s.DT*ticksPerStep), 1) }
	l := levels{
		of: *s, bits: bits, felt: neighbors.SquaredLimit(s.InterferenceRange),
		noise: Linear(s.NoiseDBm), sense: Linear(s.SenseDBm), lock: Linear(lockDB), need: Linear(s.SINRDB),
		slots:   int64(min(s.slots(bits), ticksPerStep)),
		backoff: ticks(80), listen: ticks(32), turnover: ticks(48),
	}
	l.air = min(ticks(bits), ticksPerStep/l.slots)
	if l.loud, l.slope = Linear(s.SenseDBm+loudDB), 1; s.Threshold {
		l.curve = steps.get(l.need)
	} else {
		l.curve, l.slope = curves.get(bits), 1/float64(l.air)
	}
	return l
}

// decodes reports whether a bundle with that draw gets through that much noise and interference.
func (l *levels) decodes(power, against float64, draw rng.Key) bool {
	if l.of.Threshold {
		return power >= float64(l.need*against)
	}
	return uniform(draw) < Success(power/against, l.bits)
}

// during reports whether a bundle that starts at one time is on the air at another.
func (l *levels) during(start, time uint32) bool { return int64(time-start) < l.air }
