package golden

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/internal/testkit"
	"github.com/retick/retick/render"
	"github.com/retick/retick/rng"
)

// Recordings depend on every one of these bits. Never change the hash: mend the code.
func TestMathGivesTheSameBits(t *testing.T) {
	var out []byte
	r := rng.NewKey(1).Stream()
	argument := func() float64 {
		return [...]float64{math.Float64frombits(r.Uint64()), r.Range(-1, 1), r.Range(-760, 760), 0, math.Inf(1), -math.NaN()}[r.IntN(6)]
	}
	for range 20000 {
		x, y := argument(), argument()
		sin, cos := dmath.SinCos(y)
		for _, v := range [...]float64{
			dmath.Exp(x), dmath.Log(x), dmath.Pow(x, y), dmath.Sin(x), dmath.Cos(x), sin, cos, dmath.Tan(x), dmath.Atan(x),
			dmath.Atan2(x, y), dmath.Asin(x), dmath.Acos(x), dmath.Tanh(x), dmath.Hypot(x, y), float64(dmath.Int(x)),
		} {
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(v))
		}
	}
	if got, want := xxh3.Hash(out), uint64(0x95433020f7b1953f); got != want {
		t.Errorf("hash %#x, want %#x", got, want)
	}
}

// Nothing stored depends on these pixels, so a change to the drawing may change the hash.
func TestRenderGivesTheSamePixels(t *testing.T) {
	var out []byte
	r := render.Renderer{Legend: true}
	for _, solid := range []bool{false, true} {
		out = append(out, r.Image(testkit.Busy(solid), 301, 200).Pix...)
		out = append(out, r.Text(testkit.Busy(solid), 80, 24)...)
	}
	for seed := range int64(300) {
		out = append(out, r.Image(testkit.Wild(seed)).Pix...)
	}
	if got, want := xxh3.Hash(out), uint64(0xb9adff160016c9c4); got != want {
		t.Errorf("hash %#x, want %#x", got, want)
	}
}
