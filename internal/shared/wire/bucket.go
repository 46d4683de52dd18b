package wire

import "time"

// Bucket is a token bucket that starts full. Servers enforce the rate limits with it, and clients keep to them.
type Bucket struct {
	PerSecond, Burst float64

	used float64
	at   time.Duration
}

// Take removes n tokens if there are that many. Time counts from any fixed moment.
func (b *Bucket) Take(now time.Duration, n int) bool {
	b.used, b.at = max(0, b.used-(now-b.at).Seconds()*b.PerSecond), now
	if b.used+float64(n) > b.Burst {
		return false
	}
	b.used += float64(n)
	return true
}
