package channel

import (
	"errors"
	"fmt"
	"math"

	"github.com/retick/retick/dmath"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/space"
)

// MAC is the rule by which a sender picks its time.
type MAC uint8

// The rules, in the order of the choices of comm_mac.
const (
	CSMA MAC = iota
	Aloha
	Slotted
	TDMA
)

// Settings is the channel's keys in one step, with every default resolved.
type Settings struct {
	// DT is the step in seconds, and BitRate is in bits a second.
	DT, BitRate float64

	TxDBm, PathLossDB, PathExponent, NoiseDBm float64
	ShadowDB                                  float64
	Rayleigh                                  bool
	FadingSteps                               int64
	InterferenceRange                         float64

	// Threshold decodes by SINRDB, and not by the error curve of 802.15.4.
	Threshold bool
	SINRDB    float64

	MAC                MAC
	SendProb, SenseDBm float64
}

// MostDB bounds every level and gain, so that no sum of powers can overflow.
const MostDB = 300

// lockDB is the SINR above which a free receiver locks on to an arrival.
const lockDB = -5

// Valid reports whether the numbers are within the bounds of their keys. It is for loaded states.
func (s *Settings) Valid() bool {
	level := max(math.Abs(s.TxDBm), math.Abs(s.PathLossDB), math.Abs(s.NoiseDBm), math.Abs(s.SINRDB), math.Abs(s.SenseDBm)/2)
	return level <= MostDB && s.DT > 0 && s.DT <= 1e12 && s.BitRate > 0 && s.BitRate <= 1e18 &&
		s.PathExponent >= 0 && s.PathExponent <= 10 && s.ShadowDB >= 0 && s.ShadowDB <= 50 && s.FadingSteps >= 1 &&
		s.InterferenceRange > 0 && s.InterferenceRange <= 2e15 && s.MAC <= TDMA && s.SendProb >= 0 && s.SendProb <= 1
}

// Airtime returns the seconds that a bundle is on the air.
func (s *Settings) Airtime(bits float64) float64 { return bits / s.BitRate }

// slots returns how many bundles fit a step, also where the quotient falls a hair short of a whole number.
func (s *Settings) slots(bits float64) float64 {
	return math.Floor(float64(s.DT / s.Airtime(bits) * (1 + 1e-12)))
}

// Check refuses settings under which bundles of that size and range cannot be sent.
func (s *Settings) Check(bits, longestRange float64) error {
	var faults []error
	if bits <= 0 {
		faults = append(faults, sim.BadKey("comm_bundle_kb", "a bundle on the shared channel needs at least one bit"))
	} else if s.slots(bits) < 1 {
		faults = append(faults, sim.BadKey("comm_bw_kbps",
			"a bundle of %g bits is on the air for %.4g s at %g kbit/s, which is longer than a step of %g s; raise comm_bw_kbps or dt, or lower comm_bundle_kb",
			bits, s.Airtime(bits), s.BitRate/1000, s.DT))
	}
	if s.InterferenceRange < longestRange {
		faults = append(faults, sim.BadKey("comm_interference_range",
			"%g m is less than comm_range, %g m; what can be decoded must also be felt", s.InterferenceRange, longestRange))
	}
	return errors.Join(faults...)
}

// Warnings says where a cut-off, and not the physics, decides the results.
func (s *Settings) Warnings(bits, longestRange, strongestDBm float64, box space.Box, dims int) []string {
	var all []string
	farthest := math.Inf(1)
	if box.Half > 0 {
		if farthest = float64(box.Half * math.Sqrt(float64(dims))); !box.Periodic {
			farthest += farthest
		}
	}
	// Shadowing and fading lift some pairs well above the mean.
	margin := s.ShadowDB
	if s.Rayleigh {
		margin += 3
	}
	snrAt := func(distance float64) float64 {
		return strongestDBm - s.PathLossDB - dmath.Mul(s.PathExponent, Decibels(max(distance, 1))) - s.NoiseDBm
	}
	advise := func(snr float64) string {
		distance := dmath.Pow(10, (snrAt(1)+margin-snr)/(10*s.PathExponent))
		return fmt.Sprintf("raise it to %.3g m, or lower comm_tx_dbm", min(distance*1.01, farthest*1.01, 1e15))
	}
	if least := s.leastSNR(bits); longestRange < farthest && snrAt(longestRange)+margin > least {
		all = append(all, fmt.Sprintf("comm_range cuts off bundles that could be decoded: at %g m a signal is still %.1f dB over the noise; %s",
			longestRange, snrAt(longestRange), advise(least)))
	}
	if reach := s.InterferenceRange; reach < farthest && snrAt(reach)+margin > lockDB {
		all = append(all, fmt.Sprintf("comm_interference_range cuts off interference that matters: at %g m a signal is still %.1f dB over the noise; %s",
			reach, snrAt(reach), advise(lockDB)))
	}
	if s.Threshold && s.SINRDB < lockDB {
		all = append(all, fmt.Sprintf("comm_sinr_db is %g, but a receiver locks on only above %d dB, so nothing weaker is decoded", s.SINRDB, lockDB))
	}
	return all
}

// leastSNR returns the level over the noise at which half of the bundles are decoded.
func (s *Settings) leastSNR(bits float64) float64 {
	if s.Threshold {
		return max(s.SINRDB, lockDB)
	}
	return Decibels(max(curves.get(bits)[len(curve{})/2].fails, Linear(lockDB)))
}

// Linear turns decibels into a ratio, or dBm into milliwatts.
func Linear(db float64) float64 { return dmath.Exp(float64(db * (math.Ln10 / 10))) }

// Decibels is the inverse of [Linear].
func Decibels(ratio float64) float64 { return float64(dmath.Log(ratio) * (10 / math.Ln10)) }
