package channel

import (
	"sync"

	"github.com/retick/retick/dmath"
)

// BitErrorRate is that of IEEE 802.15.4's O-QPSK at 2.4 GHz, at a SINR given as a ratio.
func BitErrorRate(sinr float64) float64 {
	sum, term := 0.0, -16.0
	for k := 2.0; k <= 16; k++ {
		term = -term * (17 - k) / k // (-1)^k C(16, k), exactly
		sum += dmath.Mul(term, dmath.Exp(float64(20*sinr*(1/k-1))))
	}
	return sum / 30
}

// A curve is the chance that a bundle of one size has no wrong bit, against the SINR as a ratio.
// Straight lines between its points are within 0.0001 of the formula.
type curve [curveEnd*curveSteps + 2]float64

const (
	curveSteps = 512
	curveEnd   = 5 // where one bit in 10²¹ is wrong
)

var logBitSuccess = sync.OnceValue(func() *curve {
	c := new(curve)
	for i := range c {
		if rate := BitErrorRate(float64(i) / curveSteps); rate > 1e-8 {
			c[i] = dmath.Log(1 - rate)
		} else {
			c[i] = -rate
		}
	}
	return c
})

var curves = memo[curve]{fill: func(c *curve, bits float64) {
	for i, v := range logBitSuccess() {
		c[i] = dmath.Exp(float64(bits * v))
	}
}}

func (c *curve) at(sinr float64) float64 {
	x := float64(min(sinr, curveEnd) * curveSteps)
	i := int(x)
	return c[i] + dmath.Mul(x-float64(i), c[i+1]-c[i])
}

// A memo keeps the last few tables of one kind, so that a batch of small worlds makes each only once.
type memo[T any] struct {
	fill   func(*T, float64)
	mutex  sync.Mutex
	tables map[float64]*T
}

func (m *memo[T]) get(of float64) *T {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	table := m.tables[of]
	if table == nil {
		if m.tables == nil || len(m.tables) == 64 {
			m.tables = map[float64]*T{}
		}
		table = new(T)
		m.fill(table, of)
		m.tables[of] = table
	}
	return table
}
