package dmath

import (
	"math"
	"math/big"
	"testing"
)

func TestTables(t *testing.T) {
	check := func(name string, i int, want *big.Float, tolerance float64, parts ...float64) {
		for _, part := range parts {
			want = sub(want, num(part))
		}
		if off := rounded(want); math.Abs(off) > tolerance {
			t.Errorf("%s[%d] is off by %g", name, i, off)
		}
	}
	check("ln2", 0, bigLn2(), 0x1p-90, ln2Hi, ln2Lo)
	check("halfPi", 0, bigHalfPi(), 0x1p-106, halfPiHi, halfPiLo)
	check("quarterTurn", 0, bigHalfPi(), 0x1p-152, quarterTurn1, quarterTurn2, quarterTurn3, quarterTurn4)
	for j, w := range exp2Table {
		check("exp2Table", j, bigExp(mul(num(float64(j)/32), bigLn2())), 0x1p-106, w.hi, w.lo)
	}
	for j, w := range atanTable {
		check("atanTable", j, bigAtan2(num(float64(j)), num(16)), 0x1p-106, w.hi, w.lo)
	}
	for j, row := range logTable {
		check("logTable", j, neg(bigLog(row.inverse)), 0x1p-90, row.hi, row.lo)
		first := 1 + float64(j)/128
		for _, m := range []float64{first, math.Nextafter(first+1.0/128, 0)} {
			if m >= 1.5 {
				m /= 2
			}
			_, r := logParts(m)
			check("remainder by logTable", j, mul(num(m), num(row.inverse)), 0, 1, r)
			check("size of remainder by logTable", j, num(r), 0x1p-7)
		}
	}
	rest := div(num(1), bigHalfPi())
	for j, word := range twoOverPi {
		want, _ := rest.Uint64()
		if word != want {
			t.Errorf("twoOverPi[%d] = %#x, want %#x", j, word, want)
		}
		rest = shifted(sub(rest, new(big.Float).SetUint64(want)), 64)
	}
}
