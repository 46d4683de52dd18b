// Package design samples the ranges of a study's keys, and ranks the keys by what came of it.
//
// Every number here has the same bits on every CPU. Studies store only the recipe of their points,
// so the draws must never change.
package design

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/retick/retick/dmath"
)

// Range is the distribution of a key's values.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Log spreads the logarithm evenly, and Whole gives whole numbers, with both ends included.
	Log   bool `json:"log,omitempty"`
	Whole bool `json:"whole,omitempty"`
}

var (
	call    = regexp.MustCompile(`^([A-Za-z][\w -]*)\(`)
	uniform = regexp.MustCompile(`(?i)^(log[_ -]?)?uniform\s*[(\[]`)
)

// IsRange reports whether a value is meant as a range. In place of a number, any name with a bracket is.
func IsRange(text string, forNumber bool) bool {
	return uniform.MatchString(text) || forNumber && call.MatchString(text)
}

// ParseRange reads uniform(LOW, HIGH) or log_uniform(LOW, HIGH).
func ParseRange(text string, whole bool) (Range, error) {
	head := uniform.FindStringSubmatch(text)
	inside, closed := "", false
	if head != nil && strings.HasSuffix(head[0], "(") {
		inside, closed = strings.CutSuffix(text[len(head[0]):], ")")
	}
	ends := strings.Split(strings.ReplaceAll(inside, "\u2212", "-"), ",")
	if !closed || len(ends) != 2 {
		return Range{}, fmt.Errorf("%.60q is not a range; write uniform(LOW, HIGH) or log_uniform(LOW, HIGH), with decimal points", text)
	}
	r := Range{Log: head[1] != "", Whole: whole}
	for i, end := range []*float64{&r.Low, &r.High} {
		typed := strings.TrimSpace(ends[i])
		v, err := strconv.ParseFloat(typed, 64)
		switch *end = v + 0; {
		case err != nil || !(math.Abs(v) <= 1e300) || strings.ContainsAny(typed, "xX"):
			return r, fmt.Errorf("%.40q is not a finite number", typed)
		case whole && (v != math.Floor(v) || math.Abs(v) >= 1<<52):
			return r, fmt.Errorf("the key takes whole numbers, so its range cannot end at %.40s", typed)
		}
	}
	switch {
	case r.Low >= r.High:
		return r, fmt.Errorf("in %.60q the first number must be the lower", text)
	case r.Log && r.Low <= 0:
		return r, errors.New("log_uniform must start above 0")
	}
	return r, nil
}

func (r Range) String() string {
	name := "uniform"
	if r.Log {
		name = "log_uniform"
	}
	return fmt.Sprintf("%s(%s, %s)", name, r.Format(r.Low), r.Format(r.High))
}

// At returns the value that has a share u of the range below it.
func (r Range) At(u float64) float64 {
	low, high := r.Low, r.High
	if r.Whole { // Each whole number owns the stretch up to the next.
		high++
	}
	v := low + float64(u*(high-low))
	if r.Log {
		low, high = dmath.Log(low), dmath.Log(high)
		v = dmath.Exp(low + float64(u*(high-low)))
	}
	if r.Whole {
		v = math.Floor(v)
	}
	return min(max(v, r.Low), r.High) + 0
}

// Format returns a value in the canonical form of a key.
func (r Range) Format(v float64) string {
	if r.Whole {
		return strconv.FormatInt(int64(v), 10)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
