package kernel

import (
	"testing"

	"github.com/retick/retick/rng"
)

func TestPierceAgreesWithItsTwinAwayFromSurfaces(t *testing.T) {
	r, touched := rng.NewKey(1).Stream(), 0
	number := func(half float64) float32 { return float32(r.Range(-half, half)) }
	for range 2000 {
		var solids [3]Solids // shrunk, as they are, and grown
		for lane := range 8 {
			center, radius, round := [3]float32{number(0.5), number(0.5), number(0.5)}, 0.25+number(0.2), float32(r.IntN(2))
			for k := range solids {
				s, radius := &solids[k], radius+float32(k-1)*PierceError
				s.Round[lane], s.Outside[lane] = round, -radius*radius
				for axis, c := range center {
					s.Low[axis][lane], s.High[axis][lane] = c-radius, c+radius
					if axis < 2 || round == 1 {
						s.Center[axis][lane] = c
						s.Outside[lane] += c * c
					}
				}
			}
		}
		way, hit := Way{number(0.55) * float32(r.IntN(2)), number(0.55) * float32(r.IntN(2)), number(0.55)}, []uint8{0}
		solids[1].Pierce(hit, []Way{way})
		for lane := range 8 {
			got := hit[0]>>lane&1 == 1
			if touched += OneIf(got); got && !solids[2].pierces(lane, way) || !got && solids[0].pierces(lane, way) {
				t.Fatalf("way %v and lane %d of %v: %v", way, lane, solids[1], got)
			}
		}
	}
	if touched < 1000 {
		t.Errorf("only %d hits", touched)
	}
}
