package sweep

import (
	"regexp"
	"slices"

	"github.com/retick/retick/internal/files/textfile"
)

// shape is how a study numbered its runs. A journal is never rewritten, so a study that has grown keeps
// the shape of each smaller one, and renumbers its runs as it reads them.
type shape struct {
	Digest     uint64 `json:"digest,string"`
	Replicates int64  `json:"replicates"`
	// Keys has the values of all keys but the design's.
	Keys []Key `json:"keys"`
}

func (s *Study) shape() shape {
	sh := shape{Digest: s.digest(), Replicates: s.Replicates}
	for _, k := range s.keysWhere(func(k *Key) bool { return !k.sampled() }) {
		sh.Keys = append(sh.Keys, Key{Name: k.Name, Values: k.Values})
	}
	return sh
}

// cutTo returns s without what it adds to an earlier study: more replicates, more values in a list, or
// more rows of a design that keeps its first ones. If s only extends that study, the two are then the same.
func (s *Study) cutTo(earlier *Study) *Study {
	cut := *s
	cut.Replicates, cut.Keys = min(s.Replicates, earlier.Replicates), slices.Clone(s.Keys)
	if s.Design == earlier.Design && s.Design != latinDesign {
		cut.Samples = min(s.Samples, earlier.Samples)
	}
	for i := range cut.Keys {
		k := &cut.Keys[i]
		was := earlier.key(k.Name)
		switch {
		case was == nil:
		case k.Rows != nil: // Values are in order of first use.
			k.Rows = k.Rows[:cut.Samples]
			used := slices.Max(k.Rows) + 1
			k.Values, k.Files = k.Values[:used], k.Files[:min(used, len(k.Files))]
		case k.listed() && !was.sampled():
			places := k.places(was.Values)
			if places == nil {
				continue
			}
			files := k.Files
			k.Values, k.Swept, k.Files = was.Values, was.Swept, nil
			for _, at := range places[:min(len(places), len(files))] {
				k.Files = append(k.Files, files[at])
			}
		}
	}
	return &cut
}

// places returns where the key has each of those values, or nil if it lacks one.
func (k *Key) places(values []string) (places []int) {
	index := make(map[string]int, len(k.Values))
	for i, value := range k.Values {
		index[value] = i
	}
	for _, value := range values {
		at, found := index[value]
		if !found {
			return nil
		}
		places = append(places, at)
	}
	return places
}

// renumbering returns what turns the number of a run in an earlier shape into its number now, or nil
// if the study does not extend that shape.
func (s *Study) renumbering(sh shape) func(run int64) int64 {
	strides, places := make([]int64, len(sh.Keys)), make([][]int, len(sh.Keys))
	for i, was := range sh.Keys {
		if k := s.key(was.Name); k != nil {
			strides[i], places[i] = k.stride, k.places(was.Values)
		}
		if places[i] == nil {
			return nil
		}
	}
	if sh.Replicates < 1 || sh.Replicates > s.Replicates {
		return nil
	}
	rowRuns := s.combinations() * s.Replicates
	return func(run int64) int64 {
		now, rest := run%sh.Replicates, run/sh.Replicates
		for i, among := range slices.Backward(places) {
			n := int64(len(among))
			now, rest = now+int64(among[rest%n])*strides[i], rest/n
		}
		return now + rest*rowRuns
	}
}

var notASCII = regexp.MustCompile(`[^[:ascii:]]+`)

// keepAccents takes from a stored study the text files that differ only in bytes that are not UTF-8,
// which the first release read as Windows-1252.
func (s *Study) keepAccents(stored *Study) {
	for _, k := range s.Keys {
		was := stored.key(k.Name)
		for i, file := range k.Files {
			if was == nil || was.Files == nil || !textfile.Garbled(file.Text) {
				continue
			}
			at := slices.Index(was.Values, k.Values[i])
			if at >= 0 && notASCII.ReplaceAllString(was.Files[at].Text, "?") == notASCII.ReplaceAllString(file.Text, "?") {
				k.Files[i] = was.Files[at]
			}
		}
	}
}
