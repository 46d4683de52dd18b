package channel

import (
	"slices"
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

// logBitSuccess returns the logarithm of the chance that a bit is right.
func logBitSuccess(sinr float64) float64 {
	rate := BitErrorRate(sinr)
	if rate < 1e-8 {
		return -rate
	}
	return dmath.Log(1 - rate)
}

// Success returns the chance that none of that many bits is wrong.
func Success(sinr, bits float64) float64 { return dmath.Exp(float64(bits * logBitSuccess(sinr))) }

// A curve spares nearly all calls of Success. For each small range of draws, it has a SINR below
// which they all fail, and one from which they all pass.
type curve [1 << curveBits]band

type band struct{ fails, passes float64 }

const (
	curveBits = 9
	// The SINRs of the bands are whole steps, up to where only one bit in 10²¹ is wrong.
	curveStep  = 1.0 / 512
	curveSteps = 5 * 512
)

var logBitSuccesses = sync.OnceValue(func() (logs []float64) {
	for i := range curveSteps {
		logs = append(logs, logBitSuccess(float64(i)*curveStep))
	}
	return logs
})

var curves = memo[curve]{fill: func(c *curve, bits float64) {
	// reach returns a step within one of where the chance passes the start of band i.
	reach := func(i int) float64 {
		k, _ := slices.BinarySearch(logBitSuccesses(), dmath.Log(float64(i)/float64(len(c)))/bits)
		return float64(k)
	}
	for i := range c {
		c[i] = band{(reach(i) - 2) * curveStep, (reach(i+1) + 1) * curveStep}
	}
}}

// steps is the curves of the threshold decoder, which no draw changes.
var steps = memo[curve]{fill: func(c *curve, sinr float64) {
	for i := range c {
		c[i] = band{sinr, sinr}
	}
}}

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
